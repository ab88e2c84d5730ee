# What `ctx-remember observe` takes for a lasting fact, in English. lib/memory/extract/wording.h
# says how each part is used.
#
# Patterns are Perl-style and ignore case. {NAME} stands for an entry of `words`, and a line break
# with the indent after it stands for nothing.

words:
  I: (?:I|we)
  AM: (?:I am|we are)
  MY: (?:my|our)(?:[ ](?:new|current|usual))?
  NOT: (?:(?:do|can|will|must) not(?:[ ]ever)?|never)
  NUMBER: (?:an?|one|two|three|four|five|six|seven|eight|nine|ten|twin|\d+)
  FEW: (?:[\w'/+#.-]+[ ]){0,3}?
  END: |-
    (?=[ ]?(?:$|[^\w '/-])|[ ](?:-|(?:and|but|so|or|now|again|too|myself|though|here|btw|since|because
    |which|who|with|by|at|in|for|from|as|last|\w+ \w+ ago|working|living|based|going|looking|trying|these days|nowadays|after all|if)\b))
  DAY: (?:mon|tues|wednes|thurs|fri|satur|sun)day
  MONTH: |-
    (?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?
    |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b
  DATE: (?:on )?(?:the )?(?:\d\d?(?:st|nd|rd|th)?(?:[ ]of)? {MONTH}|{MONTH} (?:the )?\d|\d+[/.-]\d+|in {MONTH})
  REGULARLY: |-
    (?:(?:every|each) (?:other |single )?(?:day|morning|evening|night|week|weekend|weekday|month|year|summer|winter|{DAY})
    |daily|weekly|regularly|(?:once|twice|\w+ times|\w+ days) (?:a|per) (?:day|week|month)|{DAY}s
    |(?:on|at) (?:the )?week(?:end|day)s|most (?:days|mornings|evenings|weekends)|in my (?:free|spare) time)\b
  # An object that is of this moment: a pronoun, a clause, or what has just been shown.
  LASTING: |-
    (?!(?:it|its|that|this|these|those|them|him|her|his|their|you|your|yours|u|how|what|when|where|why
    |who|whatever|both|either|neither|all|any of|one|some|so|too|more|much|not|if|to (?:know|think|hear|see
    |say|ask|be (?:that|a|the)|bother|admit|break|do (?:it|that|this)|wait|keep (?:it|that|this)|get (?:it|this))
    |the(?![ ](?:outdoors|ocean|sea|beach|mountains|countryside|cold|heat|colou?r (?!and|of|scheme)\w+|(?:smell|taste|texture) of
    |aisle|window|train|metric|gym|piano|guitar|violin|drums|cello|flute|bus|(?-i:\p{Lu})))
    |to(?![ ]\w)|\w+ing (?:\w+ )?(?:it|them|that|this|him|her)|my(?:self)?|our|me|a (?:good|challenge|lot|bit)|everything|anything(?! with)|life|mondays|seeing|hearing
    |talking to you|chatting|being (?:able|right|wrong|on hold|put|told|\w+ed)|spending (?:my|hours)|wasting|paying|{DAY}|\d+(?::\d+)? ?[ap]m|waiting|having to|getting
    |(?:option|version|number|plan|idea|draft|design|choice|step|answer) \w{1,5})\b)(?=\w)
  # Names that follow "live in" or "moved to", and are neither places nor employers.
  SOFTWARE: |-
    (?:postgres\w*|mysql|sqlite|mongo\w*|redis|linux|ubuntu|debian|fedora|arch|windows|mac\w*|ios|android
    |iphone|excel|word|outlook|gmail|slack|teams|zoom|jira|notion|figma|photoshop|n?vim|neovim|emacs|vs ?code
    |visual studio|xcode|chrome|firefox|safari|python|java\w*|typescript|rust|go|kotlin|swift|ruby|react|vue
    |angular|docker|kubernetes|aws|azure|gcp|aurora|git\w*|google|salesforce|sql|minecraft|fortnite|discord
    |reddit|twitter|instagram|tiktok|youtube|premium|pro|enterprise|plan|chapter|step|section|page|level)\b
  NOWHERE: |-
    (?:{DAY}s?|{MONTH}|christmas|easter|hogwarts|narnia|mordor|middle.earth|gotham|wonderland|neverland
    |westeros|atlantis|mars|jupiter|hell|heaven|denial|fear|hope|constant|la.la|groundhog|crocs|reality|room|floor|building|desk|seat|table|gate|[A-Z]{1,2}[SD]T|utc|gmt|cet)\b
  NAMED: (?!{NOWHERE}|I\b)(?-i:\p{Lu})
  # In small letters, as some people write every name: one or two words that are no common ones.
  UNCAPITALISED: |-
    (?!(?:an?|the|my|your|his|her|their|our|this|that|it|them|him|me|you|some\w*|any\w*|no\w*|every\w*|home|night|work|school|scale|speed|pace|full
    |half|least|most|all|once|last|times|nights|week\w+|longer|less|more|free|fun|money|peanuts|tips|cash|real|now|today|hours|days|weeks|years|ages|lunch|dawn|noon|\w+ing|{DAY}s?
    |{NUMBER}|{SOFTWARE}|{NOWHERE})\b)(?-i:\p{Ll}{2,})(?:[ ](?!now\b)\p{L}+)?(?=[.!]*$|,|[ ](?:now|as|last)\b)
  GIVEN_NAME: |-
    (?:james|john|rob(?:ert)?|bob|mi(?:ke|chael)|dav(?:e|id)|bill|will|richard|jo|joe|tom|chris|dan(?:iel)?|matt|mark|paul|steve|and(?:y|rew)|kevin
    |brian|greg|jeff|tim|ben|sam|alex|nick|peter|raj|mary|jen(?:ny|nifer)?|linda|liz|sue|susan|jess(?:ica)?|sarah?|karen|lisa|emily|emma|amy
    |ann[ae]?|laura|kate|rachel|jane|maria|mia|priya|mum|mom|dad|queen|king)\b(?![ ](?-i:\p{Lu}|&))
  AREA: (?:the )?(?:(?:north|south|east|west)(?:ern)?(?:[ ]of)? |central |downtown |rural |upstate |(?:a )?(?:small )?(?:town|village|suburb) (?:in|of|near|outside) |(?:suburbs|outskirts|centre|center) of )?(?:the )?
  STREET: |-
    (?:(?:flat|apartment|apt|unit|suite)\.? \w+,? )?(?:\d+\w?,? {FEW}(?:street|st|road|rd|lane|ln|avenue|ave|drive|dr
    |way|close|court|place|square|boulevard|blvd|terrace|crescent|row|gardens)\b|\d+\w?,? (?:rue|via|calle|rua)\b
    |\d+\w? (?-i:\p{Lu}\p{Ll})|(?-i:\p{Lu})\w+(?:[ ](?!(?:in|on|at|for|since|about)\b)\w+){0,3} \d+|p\.?o\.? box)
  WORKPLACE: |-
    (?:company|firm|start-?up|agency|bank|hospital|clinic|school|university|college|charity|non-?profit|ngo
    |\w*shop|store|club|salon|gym|daycare|restaurant|bakery|factory|warehouse|lab|library|museum|hotel|council|government|studio
    |consultancy|publisher|newspaper|airline|insurer|pharmacy|practice|nursery|supermarket|garage|farm
    |business|manufacturer|retailer|brewery|plant|service|department|cent(?:re|er))\b
  # No name that only describes the noun after it, as in "Reading mode" or "Python level".
  WHOLE: |-
    (?!(?-i:\p{Lu}[\w'-]*+(?:[ ]\p{Lu}[\w'-]*+)*+[ ](?=\p{Ll}))(?!(?:and|but|so|or|now|nowadays|again|too|though|since|because|with|by
    |at|in|on|of|for|from|as|to|these|after|last|this|which|where|when|while|near|about|around|over|yesterday|earlier|back|here|btw
    |anymore|instead|alone|if|myself|my|all|not|right|full|part|most|every|\w+(?:ing|ly)|(?:\w+ ){1,4}ago|d[aeiou]|del|dos|la|upon|am|area|city|town|state|county
    |inc|ltd|plc|hq|headquarters)\b|{WORKPLACE}))
  EMPLOYER: |-
    (?:(?:the )?(?!(?:home|night)\b|{GIVEN_NAME}){WHOLE}{NAMED}|(?:an?|the) (?!library\b){FEW}{WORKPLACE}|myself\b
    |(?:google|amazon|microsoft|apple|meta|netflix|ibm|intel|nvidia|tesla|uber|spotify|stripe|shopify|siemens
    |deloitte|accenture|walmart|costco|target|tesco|ikea|starbucks|boeing|airbus|the nhs|[a-z]+ (?:inc|ltd|corp|gmbh))\b)
  JOB: |-
    (?:nurse|doctor|gp|physician|surgeon|midwife|paramedic|vet|veterinarian|teacher|professor|lecturer|tutor
    |student|undergrad\w*|postdoc|researcher|engineer|developer|dev|programmer|architect|designer|analyst
    |manager|director|consultant|accountant|auditor|lawyer|attorney|solicitor|barrister|paralegal|judge|chef
    |cook|baker|barista|bartender|waiter|waitress|butcher|farmer|plumber|carpenter|mechanic|welder|builder
    |contractor|(?:bus|truck|lorry|taxi|train|delivery) driver|pilot|flight attendant|firefighter|officer|soldier
    |writer|author|editor|translator|interpreter|photographer|illustrator|actor|actress|singer|producer
    |librarian|historian|recruiter|realtor|(?:estate|travel|insurance) agent|broker|banker|trader|cashier|clerk
    |secretary|assistant|administrator|admin|sysadmin|coordinator|supervisor|founder|co-founder|ceo|cto|cfo|vp
    |freelancer|entrepreneur|(?:business|shop|product) owner|(?:team|tech) lead|coach|trainer|instructor|counsell?or|carer
    |caregiver|social worker|nanny|hairdresser|barber|cleaner|gardener|surveyor|actuary|priest|pastor|intern
    |\w+(?:smith|guard)|employee|civil servant|principal|apprentice|copywriter|marketer|\w+ (?:rep|tech)|(?:phd|doctoral) candidate|\w+(?:ologist|iatrist|therapist|ician|titian)|therapist|dentist|pharmacist
    |scientist|journalist|artist|chemist|physicist|economist|florist|receptionist|specialist|hygienist|stylist|physio)
  FIELD: |-
    (?:marketing|finance|sales|tech|it|hr|healthcare|education|retail|construction|law|insurance|banking|logistics|publishing|advertising
    |hospitality|real estate|accounting|\w*security|software|government|research|manufacturing|engineering|operations|support)
  A_JOB: (?:an?|the(?![ ](?:admin\w*|author|manager|driver)\b)) (?!(?:bit|terrible|bad|awful|lousy|real|total|bloody|regular|slow|quick|fast|good|great|poor)\b){FEW}{JOB}{END}
  DIET: (?:vegan|vegetarian|veggie|pesc[ae]tarian|plant-based|flexitarian)
  TRAIT: |-
    (?:(?:left|right)[ -]handed|lefty|(?:red-green )?colou?r[ -]?blind|(?:legally |partially |profoundly )(?:blind|deaf|sighted)|deaf(?![ ]to)
    |hard of hearing|(?:visually|hearing) impaired|dyslexic|dyspraxic|autistic|neurodivergent|bipolar|disabled|retired
    |self.employed|freelance|unemployed|\w+[ -]free(?<=gluten.free|dairy.free|nut.free|sugar.free|child.free|meat.free|car.free)
    |teetotal\w*|sober|non-?smoker|smoker|muslim|jewish|christian|catholic|hindu|buddhist|sikh|atheist|mormon|gay
    |lesbian|bisexual|trans(?:gender)?|non-?binary|bilingual|introvert(?:ed)?|extrovert(?:ed)?|night owl|early (?:bird|riser)
    |(?:morning|cat|dog) person|veteran|homeowner|only child|twin|(?:single |stay.at.home |new |foster |step.?|working )?(?:parent|mum|mom|dad|mother|father)(?:[ ](?:of|to) \w+(?:[ ]{FAMILY})?)?
    |grand(?:mother|father|parent|ma|pa)(?:[ ](?:of|to) \w+)?|landlord|pensioner|retiree|expat|immigrant|(?:avid|keen|amateur|competitive|marathon|lifelong) \w+|runner|cyclist|gamer|swimmer|climber
    |american|canadian|british|english|scottish|welsh|irish|australian|german|french|spanish|italian|dutch|polish|swedish
    |norwegian|danish|finnish|portuguese|brazilian|mexican|indian|chinese|japanese|korean|nigerian|turkish|greek|ukrainian)
  CONDITION: |-
    (?:diabet(?:es|ic)|prediabet\w+|co?eliac|epilep(?:sy|tic)|asthma(?:tic)?|(?:high|low) (?:blood pressure|cholesterol)
    |hypertension|arthritis|adhd|autism|dyslexia|ocd|ptsd|anxiety(?![ ]about)|depression|insomnia|stutter|stammer|sensitive skin|ibs|crohn's|colitis|lupus|gout|eczema|psoriasis|migraines
    |hay ?fever|an(?:a)?emi[ac]|endometriosis|pcos|fibromyalgia|osteoporosis|glaucoma|tinnitus|sleep apno?ea|scoliosis
    |multiple sclerosis|parkinson's|hashimoto's|hyp(?:o|er)thyroidism|cancer|copd|pacemaker|hearing (?:aids?|loss)|low vision
    |(?:heart|kidney|liver|thyroid|lung) (?:condition|disease)|\w+ (?:disorder|syndrome)|chronic (?:\w+ )?\w+|dys\w+ia|bad (?:knees?|back|hip))\b
  MEDICINE: |-
    (?:insulin|warfarin|metformin|lithium|aspirin|levothyroxine|methotrexate|sertraline|prednisone|blood thinners?|beta.blockers?
    |statins?|antidepressants?|medication|dialysis|\w+(?:statin|pril|sartan|olol|oxetine|azepam|prazole|dipine|xaban|opram))\b
  FIGURATIVE: |-
    (?:mondays?|mornings?|meetings?|work|bullshit|bs|nonsense|drama|stupid\w*|idiots?|people|exercise|paperwork|deadlines?
    |commitment|small talk|jargon|maths?|housework|cleaning|bad|ads|spreadsheets?|e-?mails?|effort|cardio|the (?:gym|idea|word)
    |(?!sting|clean)\w{3,}ing|{SOFTWARE}|it|this|that|you|your|anything|nothing|everything)\b
  FAMILY: |-
    (?:wife|husband|spouse|partner|girlfriend|boyfriend|fianc[eé]e?|sons?|daughters?|kids?|child|children|boys?|girls?|twins|baby
    |toddler|teenagers?|grand(?:kids|children|sons?|daughters?)|sisters?|brothers?|siblings?|roommates?|flatmates?)\b
  PET: |-
    (?:dogs?|cats?|pupp(?:y|ies)|kittens?|rabbits?|hamsters?|parrots?|horses?|tortoises?|turtles?|guinea pigs?|chickens|pets?|snakes?
    |labradors?|retrievers?|beagles?|poodles?|terriers?|spaniels?|collies?|greyhounds?|husky|corgis?|pugs?|dachshunds?|shepherds?)\b
  BELONGING: |-
    (?:house|flat|apartment|condo|car|van|motorbike|motorcycle|bike|boat|garden|allotment|mortgage|oven|hob|stove|air fryer|microwave|dishwasher|tv
    |smartphone|piano|passport|(?:driving|driver's) licen[cs]e|degree|phd|master's|mba|macbook(?:[ ]\w+)?|iphone(?:[ ]\w+)?|{CAR}(?:[ ]\w+)?)\b
  CAR: |-
    (?:toyota|honda|ford|tesla|bmw|audi|vw|volkswagen|volvo|skoda|subaru|mazda|nissan|kia|hyundai|renault|peugeot|fiat|jeep
    |chevy|chevrolet|mercedes|lexus|mini|prius|civic|corolla|golf|suv|ev|hybrid|pickup|truck|van|minivan|manual|automatic|car)\b
  LANGUAGE: |-
    (?:english|spanish|french|german|italian|portuguese|dutch|polish|russian|ukrainian|swedish|norwegian|danish|finnish|greek
    |turkish|arabic|hebrew|persian|farsi|hindi|urdu|bengali|tamil|punjabi|chinese|mandarin|cantonese|japanese|korean|thai
    |vietnamese|indonesian|tagalog|swahili|czech|hungarian|romanian|catalan|welsh|irish|sign language|\w+ languages)\b
  PASTIME: |-
    (?:piano|guitar|bass|violin|cello|drums|flute|viola|oboe|sax\w*|trumpet|clarinet|ukulele|tennis|football|soccer|basketball|baseball|volleyball
    |rugby|cricket|hockey|golf|squash|badminton|padel|pickleball|chess|bridge|poker|yoga|pilates|karate|judo|crossfit|pottery|ballet
    |running|swimming|climbing|cycling|hiking|knitting|painting|boxing|gardening|photography|(?:video|board) games)\b
  HABIT: |-
    (?:eat|drink|smoke|vape|drive|fly|wear|play|own|speak|cook|swim|cycle|commute|travel|watch|celebrate|gamble|teach|study
    |practi[cs]e|volunteer|ski|jog|listen to|work (?:on )?(?:weekends|nights|{DAY}s|remotely|from home|part.time|full.time))\b
  FOOD: |-
    (?:meat|pork|beef|fish|shellfish|seafood|dairy|lactose|milk|cheese|eggs?|gluten|wheat|soy|(?:pea|tree )?nuts|sugar|carbs|alcohol
    |caffeine|coffee|spicy food|red meat|grapefruit|onions?|garlic|mushrooms?|sesame)\b
  LIKE: (?:like|love|enjoy|adore|prefer|am (?:(?:big |huge )?into|passionate about|keen on|obsessed with|an? (?:\w+ )?fan of))
  # How the assistant may be asked to behave from now on.
  STYLE: |-
    (?:(?:answer|reply|respond|write|speak|talk|use|give|show|include|add|keep|send|format|explain|address|call|refer|put|cite|ask
    |suggest|recommend|book|schedule|mention|share|contact|e-?mail|text|phone|message|avoid|list|quote|convert|sign|cc|start|end|remind|assume)\b)
  ALWAYS: (?:from now on|from here on|going forward|in (?:the )?future|by default|(?:every time|whenever) you \w+|in all (?:your|future|the code)\b)
  LATELY: (?:now|these days|nowadays|instead)\b
  A_JOB_AS: as (?:an? |the |their )?{FEW}{JOB}
  LIVE: (?:{I} (?:live|reside|have (?:lived|been living)|settled(?:[ ]down)?)|{AM} (?:living|based|settled))(?:[ ]alone|[ ]together|[ ]here|[ ]back|[ ]in an? {FEW}(?:flat|apartment|house))? (?:in|near|out of|outside(?:[ ]of)?)
  MOVED: |-
    (?:{I}|my family) (?:(?:moved|relocated|emigrated|immigrated)(?:[ ](?:house|back|home|here|over|up|down|out))*
    (?:[ ](?:from|out of) [^,]{2,30}?)? to|made the move to|left [^,]{2,30}? (?:for|and moved to))
  # Signs, anywhere in a message, of what has changed.
  HOUSE_MOVE: |-
    (?:(?:^|[,.!(] ?|\b(?:I|we|just|have|ve|and) )(?:moved|relocated)(?:[ ](?:house|home|here|there|over|in|back))?
    (?=[ ]?[,.!)]|$|[ ](?:last|recently|yesterday|in {MONTH}|for work|(?:\w+ ){2,4}ago)\b)|\b(?:moved house|village|hamlet|(?:small|little|market) town
    |(?:new|sold (?:the|our|my)|bought an?) (?:house|flat|apartment|place|cottage)|unpack\w*|(?:after|since) the move|removal van|movers)\b)
  JOB_MOVE: |-
    \b(?:new (?:job|role|gig|employer)(?![ ](?:starts|tomorrow|next))|left \w+ (?:in {MONTH}|last (?:month|year))|(?:changed|switched) (?:jobs|employers)|(?:got|took) the job|got hired|(?:my|handed in) notice
    |started (?:there|last (?:week|month|{DAY})|on {DAY}|in {MONTH}|(?:\w+ ){2,4}ago))\b
  CORRECTING: \b(?:(?<!right )now|actually|correction|changed?|update|(?:my|our) new|any ?more|no longer|these days|I meant|, not)\b
  TECHNICAL: |-
    \b(?:framework|library|stack|apps?|api|code\w*|database|plugin|editor|install\w*|upgrad\w+|homebrew|account|provider|aws|azure|latency|(?:us|eu)-\w+|(?-i:\p{Lu}\p{Ll}{2,}\p{Lu}\p{Ll}+))\b
  A_TOWN: '{AREA}(?!{SOFTWARE}|{NOWHERE}){WHOLE}(.+)'
  NOT_A_HOME: \b(?:time|timezone|region|server|cluster|office|branch|font|theme|as a (?:child|kid)|when I was|in (?:1[89]|200|201)\d+|after (?:college|school|uni\w*)|(?<=live in ).* in (?:the )?(?:summer|winter)|\w+ years ago|for a (?:year|semester))\b
  NO_NAME: |-
    (?:not|no|on|in|at|an?|the|to|by|if|when|after|before|back|later|now|asap|so|too|that|this|it|what|there|here|and|or|about|with|from
    |ok|okay|fine|good|sorry|done|ready|sure|happy|tired|lost|stuck|new|crazy|stupid|lazy|mud|hard|long|short|blank|empty|gone|down|same
    |different|common|unusual|private|irrelevant|unimportant|none|nobody|often|always|never|spelt|taken|first|last|anytime|sometime|once
    |bus|car|train|bike|plane|foot|taxi|uber|paranoid|picky|naive|\w+ever|case|s[kc]eptical|cynical|(?-i:[a-z]+(?:ed|ing|ly|[ai]ble|ic|ous|ive|less))|\w+(?:fused|rated|ashioned)|{DAY})\b
  PERSON: (?!{NO_NAME}|{LANGUAGE})(?:(?-i:\p{Lu})[\w'.-]*+(?:[ ](?-i:\p{Lu})[\w'-]*+){0,3}(?:{END}|[ ]please|[ ]not\b)|\p{L}++(?:[ ](?!{NO_NAME})\p{L}++)?(?=[.!]*$|[ ](?:btw|please|now)))
  NAME_IS: (?:my (?:(?:full|first|real|preferred|new) )?name is|(?:the )?name is(?=[ ](?-i:\p{Lu})))
  MINE: (?:{MY} |(?:I (?:changed|updated)|(?:please )?(?:change|update)) my |(?:I (?:have|got) a )?new )
  IS: (?:[ ](?:is|are|has changed to|changed to|to)(?:[ ]now)?|:)[ ]
  # What a favourite is, rather than how it is doing.
  VALUE: |-
    (?!(?:not|no|out|gone|sold|closed|down|on sale|back|too|so|in|at|when|whatever|who|what|which|great|good|fine|old|irrelevant|(?:an?|the) (?:\w+ )?(?:question|problem|issue|secret|mystery|same|default)|the one|this|that|it|you|being|getting|going
    |playing (?:at|in)|coming|(?-i:[a-z]{3,}ed|always (?!been)\w+|never|often|usually|only|next|near|close|far|a bit|about|due|off|over
    |expensive|cheap|dead|ill|sick|full|busy|late|dirty|empty|lost|open|shut|awful|terrible|hard|better|worse|(?:un)?available))\b)(.+)
  # Favourites that have a name.
  TITLED: |-
    (?:band|group|singer|artist|author|writer|actor|actress|player|team|club|restaurant|cafe|bar|pub|shop|store|brand|app
    |show|series|podcast|film|movie|book|song|album|character|teacher)
  OF_THE_MOMENT: \b(?:this|that one|these(?![ ]days)|those|here|you|your|so far|yet|better[.!]*$|it when|for the (?!most)\w+[.!]*$|(?:first|second|third|last|other|new) one)\b
  FORGET: (?:(?:can|could|would|will) (?:you|u) |I (?:want|need|would like) you to |you can )?(?:(?:please|pls|plz|kindly) )?(?:forget|erase|delete|remove|wipe|(?:would|do) you mind (?:forgett|delet|eras)ing|I (?:do not want you to|would (?:rather|prefer) you (?:did )?not) (?:remember|store|save|keep|know)|(?:do not|stop) (?:remember|stor(?:e|ing)|sav(?:e|ing)|keep)(?:ing)?)
  ONLY: (?:[ ]from (?:your )?(?:memory|records))?(?:,? (?:please|pls|plz|thanks|thank you|thx|ok(?:ay)?|now|too|as well|completely|entirely|for good))*(?:[.!?]*$|,? (?:it|that) is | and (?:then )?(?:{STYLE}|tell|help|find|do not|never) | I (?:do not want|should not have) )
  # "Remove my address" may be about a document.
  NOT_EDITING: \b(?:forget\w*|remember\w*|memory|records)\b|\A(?![\s\S]*\b(?:cv|r[eé]sum[eé]|letter|draft|document|signature|form|invoice|bio|text|paragraph|page|post)\b)

# Matched against the message as it was written.

jokes: |-
  \b(?:(?<!not )(?:kidding|joking)|jk|j/k|sarcas(?:m|tic)|yeah,? right|as if[.!]|in my dreams|said no one|(?:sure|right|yeah), and I(?=['’]?m | am | own )|april fools?|I lied
  |none of (?:that|this) is true|that(?:['’]s| is| was) (?:a (?:lie|joke)|not true)|queen of england|and pigs)\b|(?<!\S)/s\b|;-?\)[.!]*$
  |(?:\.\.\.|…) ?not\b[.!]*$|[.!] not[.!]*$|\bI wish[.!]*$|[🙄🤡😜🙃]

frames: |-
  \b(?:pretend|imagine|(?<!I )suppose|supposing|hypothetical\w*|role-?play\w*|let['’]?s (?:say|assume|play)|for the sake of
  |my character|in character|two truths|repeat after me|(?:^|(?<=[.!?] ))(?:say|assume) (?:that )?(?:I|we|my)
  |(?:^|(?<=[.!?] ))in (?:my|the|this|our) (?:story|novel|game|dream|book|script|screenplay|campaign|play|scenario|example|fantasy|sim\w*)
  |(?:translate|proofread|rewrite|rephrase|paraphrase|make (?:this|it)|note to(?![ ]self)|correct|fix|edit|check|improve|summari[sz]e|classify|grammar|how do (?:you|I) say
  |example|sample|e\.g\.|test (?:data|input|case)|template|lyrics?|quote|sentence|dialogue|character|persona|riddle|exercise|draft|bio
  |wrote|writes|said|says|asked|replied|reads|goes|texted|posted|told me|review|(?:message|e-?mail|note|letter|text) from|forward\w*)
  \b[^.!?:\n]{0,70}:(?!//|\d))|^(?:from|subject|dear [^\n]{1,30},$)(?::|$)
  |(?:^|(?<=[.!?] ))(?:(?:you are|you['’]re|you['’]ll be|you (?:be|play)) (?:now )?(?:an?|the|my) (?!(?:\w+ )?(?:life ?saver|star|genius|legend|gem|best|help|assistant)\b)|\*\w[^*\n]*\*(?!\*))
  |(?:^|(?<=[.!?] ))(?:(?:please |can you )?(?:write|continue|narrate)(?:[ ]me)? (?:an?|this|the) {FEW}(?:monologue|story|poem|scene|song|dialogue|diary)
  |for (?:an?|my) {FEW}(?:worksheet|exercise|story|novel|game|sketch|script)(?=[.,]))\b
  |\b(?:(?<!I )act (?:as|like)|mock (?:interview|call)|(?:story|game|scene) idea|new game|riddle me|guess who|(?:write|put|say) that I|(?:wrote|sent(?:[ ]me)?) this
  |what does this mean|here(?:['’]?s| is) (?:\w+ ){1,2}(?:homework|essay|story|poem|sentence|example)|on behalf of|(?:write|draft|fill)\b[^.!?\n]{0,40} (?:for|as) (?:my|a) (?:friend|client|colleague|customer|{FAMILY})
  |(?:translate|proofread|rephrase|paraphrase|polish|(?:reply|respond) to) (?:this|these|the following)|make this (?:sound|read)|is this (?:\w+ )?(?:{LANGUAGE}|gramma\w+|sentence))\b
  |^(?:\[[^]\n]*\d:\d\d|(?!(?:correction|update|note|fyi|btw|ps|edit|context|background|reminder|remember|also|important|news|me|sorry|actually)\b)\w+: (?:I|im|we|my|hi|hello)\b
  |(?![^\n]*\b(?:me|myself|my|I|remember|know|note|context|background|updates?|news)\b)[^\n]*:\r?\n|(?:hi|hello|hey) (?!there|again|all|team|support|claude|chat|assistant)\w+,\r?$)|\n(?:hi|hello|dear)\b

retractions: |-
  \b(?:that(?:['’]?s| is| was) (?:just |only )?what (?:\w+ ){1,3}(?:says?|said|tells?|told|thinks?|thought|shows?|claims?|wrote|put|has)|or so (?:\w+ ){1,3}(?:says?|thinks?|claims?|tells?|told)
  |(?:on paper|officially|in theory|supposedly|allegedly),? (?:anyway|at least)|not really(?=[ ]?[.!)]|$| though)|no,? I do(?:n['’]?t| not)(?=[.!]|$)
  |(?:that|which)(?:['’]?s| is| was) (?:wrong|false|incorrect|not (?:right|correct)|made up|an example|a (?:test|quote|line|lyric))|(?:scratch|ignore|disregard|strike) that|wrong (?:chat|window|person)
  |I meant? (?:my|his|her|our) (?:friend|boss|colleague|mum|mom|dad|{FAMILY})|turned (?:it|them) down|fell through
  |(?:then|and|but) (?:I |we )?(?:left|quit|(?:came|moved) back)(?=[ ]?[.!,]|$|.* later|(?<=came back) to)|who (?:wrote|said|sings|sang) (?:that|this|it)|(?<=, )(?:am|do|did) I(?=[?!.]*$)|forget [^.!?,]{1,30}, (?:what|how) about
  |(?:translate|proofread|rephrase) (?:that|it|the above)|(?:is|was) (?:that|this|it) (?:sentence|gramma\w+|(?:correct|good|proper) {LANGUAGE})
  |how (?:do|would) (?:you|I) say (?:that|it))\b

sentence_ends: |-
  (?<!\bmr|\bmrs|\bms|\bdr|\bst|\bno|\bapt|\be\.g|\bi\.e)[.!?…]["”']?\K\s+

# The group is set where the next clause has left out its "I".
clause_ends: |-
  ;\s*|\s*(?:—|\s[–-]+\s)\s*(?=(?:I|we|my|our|can|could|what|any|please)\b|(?:is|are|do|does|will|should|how|which) [^.!?]{0,200}\?)
  |(?<!\s)(?:[,:]\s++(?:(?:and|but|so|because|since|as|though)\s++)?|\s++(?:(?<!wife |husband |partner |friend )and|but|so|because|since|cause|cos)\s++)
  (?=(?:(?:now|these days|also|actually)\s)?(?:I|im|we|my|our)\b|(?:please\s)?(?:forget|call me)\b
  |(?:can|could|would|do|does|is|are|should|will) (?:you|I|we|there|it|that)\b|(?:what|which|how|where|any|who|when)\b[^.!?]{0,200}\?)
  |,\s++(?=(?:can|could|would|do|does|is|are|should|will) (?:the|this|these|those|they|my|an?) [^.!?]{0,200}\?|(?:please|kindly|need) \w
  |(?:what(?:['’]?s)?|how|where|any(?:thing)?|which (?:of|one)|(?:teach|help|tell|give|show) me|yes)[ ])
  |,\s++so\s++(?!to speak|they|says?\b)
  |,\s++(?=(?:[\w-]+ ){0,2}[\w-]+(?:['’]s| is| are) (?:now )?my\b)
  |(?<=\w)\s++(?=(?:what|where|how) (?:is|are|do|can|should) |(?:can|could) (?:you|u) |any (?:tips|ideas|advice))
  |(?<!\s)(?:,|,?\s++(?:and|but))\s++(?=((?:now )?(?:live in|work (?:at|for|as)|moved to|am|need|want|would like)\b))

openings: |-
  ^(?:(?:oh|ok(?:ay)?|hi|hello|hey|well|so|also|and|but|plus|yes|yeah|yep|no(?=,| I\b| im\b| my\b)|nope|actually|anyway|thanks|thank you|sorry(?:[ ]for [^,.]{1,30}(?=,))?|btw|by the way
  |fyi|ps|p\.s\.|just (?:so you know|fyi|a heads.up)|heads.up|for (?:context|reference|what it['’]s worth)|great|right|um+|ugh|honestly
  |(?:quick |small |life )?(?:update|correction)|(?:good|big) news|guess what|long story short|full disclosure|to clarify|(?:some |quick )?(?:context|background)(?=:)|one more thing|fun fact|to be (?:honest|clear)|tbh|personally
  |since(?=[ ](?:I|we)\b)|as(?=[ ](?:I|we)\b)|because|given that|I (?:should(?:[ ]have)?|forgot to) (?:mention(?:ed)?|say|said|add)(?:[ ]earlier)?(?:[ ]that)?|you should know(?:[ ]that)?
  |(?:it )?turns out(?:[ ]that)?|(?:good )?(?:morning|evening)(?=[,!])|hi there)(?![\w'’])[\s,:!–—-]+|[-*•]\s+)+

# Applied in order to each clause, so that what follows needs to know one spelling only.
spellings:
  - ["’", "'"]
  - ['\b(?:can''?t|cannot)\b', can not]
  - ['\bwon''?t\b', will not]
  - ['\b(do|does|did|is|are|have|has|must|would|should)n''?t\b', $1 not]
  - ['\bi''?m\b', I am]
  - ['\b(I|we)(?:''ve|(?<=i)ve)\b', $1 have]
  - ['\bwe''re\b', we are]
  - ['\b(I|we)''d\b', $1 would]
  - ['\b(I|we)''ll\b', $1 will]
  - ['\b(it|that|name|birthday|address|e-?mail|number|budget|colou?r|\w+(?=''s my ))''s\b|(?<=[ ])(it)s\b(?<!of its)', $1$2 is]
  - ['\b(?:ad+res+|addy)\b', address]
  - ['\bal+erg?ic\b', allergic]
  - ['\b(moved|allergic) too (?!far|\w+ly|fast|soon|many|much)', "$1 to "]
  - ['\bany ?(?:more|longer)\b(?![ ](?:\w+s|than)\b)', anymore]
  - ['\bfav(?:e|[ouri]{2,5}t[ie]{0,2})?\b', favorite]
  - - |-
      (?<![\w-])(?:really|also|just|still|actually|generally|much(?=[ ](?:prefer|rather))|strongly|severely|seriously|highly|mildly|deathly
      |very|absolutely|currently|recently|both(?<=we both|are both)|quite|mostly|mainly|totally|definitely|honestly|basically(?![ ]an?\b)|finally|officially
      |strictly|completely|fully|super|pretty|happily|personally|originally|already|permanently|all-time|absolute)[ ]
    - ""
  - ['^my (?:wife|husband|partner|family) and I\b', we]
  - ['^(?:(?:last|this past) \w+|\w+ \w+ ago|yesterday|after \w+ years(?:[ ]\w+){0,3}?|(?:as of|since|in) (?:last |this )?(?:week|month|year|{DAY}|{MONTH}|20[2-9]\d)),? (?={I} )', ""]
  - ['^({LATELY}),? (.*?)[.!]*$', $2 now]
  - ['^({I}(?:[ ]am|[ ]are)?|my .{1,30} is) now (.*?)[.!]*$', $1 $2 now]
  - ['^(?=(?:moved|relocated) (?:to|from|back|house)\b|started (?:a new job|working)|got (?:an? |married|promoted)|turned \d)', "I "]
  - ['^(?=been (?:living|working|learning|vegan|vegetarian))', "I have "]
  - ['^I have (?:always )?been (?=allergic|afraid|scared|terrified|lactose|diabetic|coeliac|celiac)', "I am "]
  - ['^I (?:happen to|tend to|am going to) be (?=an? |allergic|left)', "I am "]
  - ['^I tend to ', "I usually "]
  - ['^(?=allergic to|based in|(?:not )?an? (?:big |huge )?fan of|no longer |not into |not (?:an? )?(?:{DIET}|{TRAIT}|{JOB}) anymore)', "I am "]
  - ['^({FEW}(?:{DIET}|{JOB}|{TRAIT})) here\b', I am a $1]
  - ['^((?:\w+ ){1,2}allergy) here\b', I have a $1]
  - ['^as someone (?:with|who has) ([^,]{3,60}?)(?:,.*|$| I .*)', I have $1]
  - ['^as someone who (\w{3,})s ([^,]{3,60}?)(?:,.*|$| I .*)', I $1 $2]
  - ['^(?:ever )?since (?:moving|relocating) to (.+?),? ((?:I|we|my) .*)', "I moved to $1, $2"]
  - ['^I (?:changed|have a new) (?:my )?(number|(?:phone|mobile)(?:[ ]number)?|e-?mail|address), it is ', "my $1 is "]
  - ['^my (?:new )?number is (?=[+(]?\d[\d ().-]{8})', "my phone is "]
  - ['^(?:as|being) (an? [^,]{3,40}?)(?:,.*|$| I .*)', I am $1]
  - ['^({I} (?:am|are)) no longer (.*?)[.!]*$', $1 not $2 anymore]
  - ['^({I}) no longer (.*?)[.!]*$', $1 do not $2 anymore]
  - ['^(my .{3,30}?) (?:(?:has )?changed|is (?:not|no longer) (?!\w+ing\b).+?|used to be .+?|was (?=.*\bnow\b).+?),? (?:but |and )?(?:{LATELY} )?it is (.+)', $1 is $2]
  - ['^({I}) have got\b(?![ ](?:married|engaged|divorced|promoted))', $1 have]
  - ['^({I}) have (?=(?:moved|relocated|started|stopped|quit|left|joined|switched|changed|decided|agreed|settled|opted|sold|bought|adopted|retired|accepted|got)\b)', "$1 "]

# The rest is matched against clauses in that spelling.

# These also hold for what follows in the sentence.
suppositions: |-
  \b(?:if(?![ ](?:that|it|this) (?:helps|matters|makes|is (?:relevant|useful))| possible| you (?:need|want|could|can))|unless|whether|assuming
  |I wish|I wonder|I dream\w*|in (?:a|an|another) (?:perfect|ideal|past|parallel|other)? ?(?:world|life|universe)|some ?day|one day
  |(?<!I )(?<!have )(?:says?|said|thinks?|thought|claims?|told|tells|wrote|assumes?|believes?)|according to|apparently|supposedly|allegedly)\b
  |^(?:today|tonight|tomorrow|for now|this \w+|next \w+|for (?:this|the|today)\b.{0,25}|(?:back|when|once|as soon as)\b.*|on paper|ideally|for (?:example|instance)
  |(?:in|by) (?:\d{4}|\w+ years|.*\b(?:future|plan|version|world)(?<!in future|in the future)))$

doubts: |-
  \?[\s!)"”]*$|\b(?:maybe|perhaps|might|probably|possibly|not sure|I guess|I think|kind of|sort of|almost|nearly|practically|basically an?|may as well
  |today|tonight|tomorrow|right now|for now|now and (?:then|again)|any ?more than|at the moment|atm|for the (?:moment|time being|day|night|week|weekend|summer|holidays?)
  |for (?:a|a few|a couple of|the next \w+) (?:days?|weeks?|bit|while|minutes?|hours?)|temporar\w+|(?:until|till?) (?:{DAY}|next|the end)|while (?:I|we|my|mine)|for (?:lent|{MONTH})|for a sec\w*
  |for the (?:next|rest of the|\w+ half of)|this (?:time|morning|afternoon|evening|once|week|weekend|month|one|trip|order|task)
  |(?:for|on) this\b|on (?:holiday|vacation)
  |wrong(?:ly)?|incorrect(?:ly)?|misspel\w+|errors?|invalid|broken|missing|rejected|declined|out of date|outdated|crash\w*|typo
  |not (?:working|showing|loading|saving|updating|recogni[sz]ed|accepted|found)|(?:listed|shown|showing|displayed|printed) as
  |in (?:my|the|this|our|a) (?:story|novel|(?:video )?game|dreams?|book|script|campaign|scenario|example|sim\w*|(?:\w+ )?(?:problem|puzzle|queue))
  |(?:in|on|for) (?:the|your|their) (?:\w+ )?(?:form|system|database|dropdown|placeholder|demo|test(?:[ ]\w+)?)|in (?:minecraft|skyrim|the sims|d&d|\w+ mode)|pregnant with (?!twins|my|our|a )|at heart|in spirit|in my (?:head|mind)|rent.free|lol|lmao|rofl|ha(?:ha)+)\b|[😂🤣😉]

# A clause that names a credential is not kept, whatever else it says.
credentials: |-
  \b(?:1?pas+ ?(?:w[ord]{1,4}|code|phrase|key)s?(?![ ]manager)|ssn|(?:tax(?:payer)?|national) (?:id|insurance n|file n)\w*|(?:passport|licen[cs]e) (?:number|no\b)|social security(?=[ ](?:n|#|is\b)|:)|(?:safe|code) ?word|unlock|(?:lock|safe|alarm|wi-?fi|key|my pass|the pass) is|(?<!post |zip |postal |sort |area )code is \d+|code (?:for|to) (?:my|the|our)|log ?(?:in|on) with|pwd?|p/w|pass[ :=]+(?:is )?\S*\d\S*|pin|cv[vc]|psk|log-?in (?:is|details)|credentials?|secret|token|2fa|otp|combination
  |(?:api|access|private|ssh|licen[cs]e|encryption|recovery|wi-?fi|product|my|the) key|(?:seed|recovery) (?:phrase|words)|maiden name
  |(?:security|recovery|backup|verification|unlock|access) number|memorable (?:word|date|place|information)
  |(?:security|door|gate|alarm|safe|lock\w*|access|backup|recovery|verification|unlock|entry|garage) (?:code|answer|question)s?
  |to (?:log|sign) in|to (?:connect|authenticate)|(?:use|type|enter) \p{L}{4,}\d\w+ (?:for|to|as|on|everywhere))\b|(?<!\S)(?=\S*\d)(?=\S*\p{L})(?=\S*[!$%^&*]\S|\S*\d!)(?![$€£]?\d)\S{8,}

# A phrase after the value that may limit it, as in "my email is x@example.org for the trial". The
# group is its object. A time, a reason and a part of a town or a firm limit nothing. The search
# stops, with no group, where the clause turns to something else.
qualifiers: |-
  ,(?![ ](?:in|on|for)\b)|[(;]|\b(?:so|which|where|who|because|since|but|and|with|as)\b
  |\b(?:in|on|for|from|during|under|when) (?!(?:the |an? |my |our )?(?:(?:early |late |about |over |last |past )*(?:{MONTH}|{DAY}|(?!(?:1[89]\d|20[01])\d\b)\d|[$€£]|spring|summer|autumn|fall|winter)
  |now\b|good\b|{FEW}(?:years?|months|decades?|ages|life|reasons?|health|work|job|role|career|uni|university|school|college|studies|degree|phd|family|love
  |weather|start|animals|team|department|division|office|{FIELD}|flat|apartment|house|suburbs?|area|cent(?:re|er)|coast|north|south|east|west|street|road|usa?|uk){END}))(?:the |I (?=was))?(.+)

corrections: "{CORRECTING}"

# Where the object of a statement ends.
value_ends: |-
  ,? (?:anymore|{LATELY}|again|so|because|since|but|which|though|after|last \w+|\w+ \w+ ago|at all|for good|altogether|please|thanks|too|either
  |for (?:my|the|health) \w+|a lot|that much|as much|in {MONTH}|this year|from (?:your )?(?:memory|records))\b|[.!(](?!\w)

# These two check what a language model finds.

# A sentence that asks to have something forgotten, in whatever language. In English, "I forget" and
# "delete the second line" do not.
erasing: |-
  (?<![^.!?\n])(?![^.!?\n]*\b(?:I|we|not|don['’]?t|never) (?:\w+ )?forget)[^.!?\n]*?
  (?:\bforget|\b(?:delete|erase|remove|wipe)\b(?:(?: my| our| what| that)(?![^.!?\n]* (?:from|in|on) (?:the|this))|[^.!?\n]* (?:memory|records))
  |(?:not|n['’]t|stop) (?:want [\w ]{1,20})?(?:remember|stor(?:e|ed|ing)\b)(?<!I don.t remember|I do not remember)
  |vergiss|vergessen sie|lösch|oublie|supprim|effac|olvid[ae]|\bborr[ae]|\belimin[ae]r?\b|esque[cç]|apag|dimentica|cancella
  |vergeet|verwijder|glöm|glem|zapomnij|usuń|unut|забуд|удал|انس|احذف|भूल|忘|删|刪|削除|잊|삭제)[^.!?\n]*

# An English clause that is a request, or is about something other than its writer.
impersonal: |-
  ^(?:(?:please )?(?:find|write|give|show|tell|make|book|send|help|put|add|delete|remove|explain|list|plan|fix|suggest)\b|(?:the|this|that|it|he|she|they|there|you|your)\b(?!.* (?:me|my)\b)
  |(?:my|our) (?:{FAMILY}|mother|father|mum|mom|dad|parents|friend|boss|colleague|co-?worker|neighbou?r|cousin|aunt|uncle|client)\b(?!.* (?:I|me)\b)
  |I (?:want|need|forgot|tried|clicked|am (?:looking|trying|getting|going|tired|exhausted|bored|hungry|sorry|stuck|confused))\b
  |(?!.*\b(?:I|me|my|mine|we|us|our|home|ik|mijn)\b).*\b(?:is|are|has|have|does|works|lives)\b(?=.*\b(?:an?|the|not|at|to|of|\w+ing)\b))

# The subjects whose facts a rule with no topic can end.
habits: [diet, relationship, car, plan]

# One subject has several names. These are matched against keys, with spaces for - and _, and
# against what a user asks to have forgotten.
subjects:
  address: (?:(?:home|street|postal|mailing) )?address
  city: city|town|home ?town|location|residence
  email: e ?mail(?:[ ]address)?
  phone: (?:(?:tele|cell ?|mobile )?phone|mobile|cell)(?:[ ]number)?|number
  name: (?:(?:full|first|real|preferred) )?name|nickname
  employer: employer|company|workplace
  job: job(?:[ ]title)?|occupation|profession|role|title
  birthday: birthday|birth ?date|date of birth|dob
  time-zone: time ?zone
  username: user ?name|handle
  favourite-colour: favou?rite colou?r
  favourite-film: favou?rite (?:film|movie)

# The first rule that matches the start of a clause decides.
#
#   key       The fact's key, where $1 is the first group. It replaces the facts on that subject.
#   topic     What it is about, if it has no key or is about more.
#   negative  It denies its value, which is the last group. It replaces a fact on the same topic that
#             affirms the same value, and the other way about.
#   ends      It replaces the facts on its topic that affirm its value.
#   unless    A pattern that the clause must not have anywhere.
#   cue       A pattern that the message must have somewhere.
#   loose     Its wording has other senses. With a qualifier, it is kept only if it replaces a fact
#             that names the qualifier, as "I moved to Hay from Ross" does "I live in Ross".
#   restates  It is a fact because the user says so; the rules read its value for a key.
#   if        What must hold too. place: the value starts with a name in the file `places`.
#             known: it replaces something. after: the statement before had the same subject.
#             first: it replaces nothing. If it is a name, and not the user's, then neither does
#             the rest of the message.
#   forget    It is no fact, but asks for one to be erased: that on its topic, or the one that its
#             value names (subject), says (statement) or mentions (mention).
rules:
  # Requests to forget
  - {forget: subject, topic: city address, match: '{FORGET} where {I} live{ONLY}'}
  - {forget: subject, topic: employer, match: '{FORGET} (?:where I work|who I work for){ONLY}'}
  - {forget: subject, topic: job, match: '{FORGET} what I do(?: for (?:a living|work))?{ONLY}'}
  # This names no one fact, so it erases none, but the caller is warned.
  - {forget: subject, match: '{FORGET} (?:everything|all)(?:[ ](?:that )?you know)? about me{ONLY}'}
  - {forget: subject, topic: age, match: '{FORGET} how old I am{ONLY}'}
  - {forget: subject, match: '{FORGET} (?:when|what) my ((?:\w+ )?\w+) is{ONLY}'}
  - {forget: subject, cue: '{FORGET} (?:it|that){ONLY}', match: 'I (?:should not have|did not mean to) (?:told|tell|given?|shared?|sen[dt])(?:[ ]you)? my ((?:\w+ )?\w+)[.!]*$'}
  - forget: subject
    cue: '{NOT_EDITING}'
    match: '{FORGET} (?:about |(?:what|everything|anything) (?:I (?:said|told you)|you know) about )?(?:my|our) (?!(?:last|previous|earlier|first|question|message|request|order|booking|account)\b(?![ ](?:number|id)))((?:[\w''-]+ ){0,3}?[\w''-]+){ONLY}'
  - {forget: subject, match: '{FORGET} the ((?:\w+ )?\w+) (?:that )?I (?:gave|told|sent) you(?:[ ](?:earlier|before))?{ONLY}'}
  - {forget: statement, cue: '{NOT_EDITING}', match: '{FORGET} (?:(?:the fact )?that |I (?:ever )?(?:said|told you|mentioned) (?:that )?)?((?:I|we|my|our) .*?){ONLY}'}
  - {forget: mention, match: '{FORGET} (?:what|everything|anything) (?:I (?:said|told you)|you know) about ((?!(?:it|that|this|me)\b).{3,40}?){ONLY}'}
  - {match: '(?:please )?(?:(?:remember|keep in mind|bear in mind|note|do not forget)(?:[ ]that|[,:])?|for (?:the record|future reference)[,:]?) ({I} .*|(?:my|our) .*\b(?:is|are|has|have|needs?|can|does|do)\b.*)', restates: true, unless: '^(?!.*\b(?:user ?name|handle|id|number)\b).*\p{L}{4}\d\d+\b(?!\S*@)'}

  # Health. These are pinned and have no key, so that only their own denial replaces them.
  - {topic: health, negative: true, ends: true, match: '{AM} not (allergic to (?!{FIGURATIVE}).*(?:anymore|after all)|(?:{CONDITION}|pregnant|\w+ intolerant) anymore)'}
  - {topic: health, negative: true, ends: true, match: 'I (?:outgrew|have outgrown|grew out of|have grown out of) my (.*allergy)'}
  - {topic: health, negative: true, ends: true, match: 'I (?|(?:do not (?:have|take)|am not (?:on|taking)) ({FEW}(?:{CONDITION}|{MEDICINE}|allergy)) anymore|(?:stopped taking|came off|am off) ({MEDICINE}))'}
  - {topic: health, negative: true, ends: true, if: known, match: '{AM} not (allergic to .*)'}
  - {topic: health, pin: true, match: '{AM} (?:(?:an? )?[\w-]+ and )?(?:allergic|intolerant|anaphylactic) to (?!{FIGURATIVE})(.+)'}
  - {topic: health, pin: true, match: 'I (?:have|suffer from|live with|developed|(?:was|got|have been) diagnosed with) (?:an? )?(?!no |not |never |question|read |heard |been |to |seen |{FEW}(?:who|whose|that|with) )({FEW}(?:{CONDITION}|allerg(?:y|ies)|intolerance)(?:[ ](?:to|and) .*|[ ]disease)?){END}'}
  - {topic: health, pin: true, match: 'I am (?:an? )?(?!not )((?:type \w+ |[\w-]+ and )?{CONDITION}|\w+[ -]intolerant|(?:\w+ (?:weeks|months) )?pregnant|(?:in a )?wheelchair(?:[ ]user)?){END}'}
  - {topic: health, pin: true, match: 'I (?:take|am on|am taking|use|need|carry|wear) (?:an? )?({FEW}(?:{MEDICINE}|wheelchair|epi-?pen|inhaler|hearing aids?|screen reader|cane|cpap))'}
  - {topic: health, pin: true, match: 'my ({FEW}allerg(?:y|ies)) (?:is|are|means?) (?:severe|serious|to|life|I|\w+ and)'}
  - {topic: health, pin: true, match: '({FOOD}|penicillin) (?:makes?|gives?) (?:me|my) {FEW}(?:sick|ill|swell|hives|rash|migraines?|anaphyla)'}

  # Names
  # With more after it, an introduction may open a pasted letter or a part in a play.
  - {key: name, cue: '{CORRECTING}|\A(?:(?! and )[^.!?\n])*[.!]*\s*\z', match: '{NAME_IS} ({PERSON})'}
  - {key: name, if: first, match: '{NAME_IS} ({PERSON})'}
  - {key: name, match: '(?:I go by|I am called|I changed my name to|I prefer to be called|(?:please |you can |(?:my )?friends |everyone |people |{ALWAYS},? )?calls? me) ({PERSON})'}
  - {key: name, match: 'I am (?!{TRAIT}\b|{DIET}|{SOFTWARE}|{NOWHERE}|batman|superman|spartacus|groot|god)(?!{NO_NAME})((?-i:\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?))(?:[.!]*$|,| by the way| btw)', if: first}
  - {key: name, if: first, cue: '\A(?:hi|hello|hey|good \w+)\b', match: 'this is (?!{SOFTWARE})(?!{NO_NAME})((?-i:\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+))(?:[.!]*$|,)'}
  - {key: $1, match: 'my (last name|surname|family name|middle name|nickname) is ({PERSON})'}
  - {key: pronouns, match: '(?:my pronouns are|I use|I go by) ((?:he|she|they)/.*)'}

  # Where one lives
  - {topic: city address, negative: true, ends: true, match: '{I} (?|(?:do not live|(?:am|are) not (?:living|based)) (?:in|at) ((?:the )?(?!{SOFTWARE})(?:{NAMED}|\d).*) anymore|moved (?:out of|away from) ({NAMED}(?!.* to ).*))'}
  - {topic: city address, negative: true, ends: true, if: known, match: '{I} (?:(?:do not|used to) live (?:in|at)|(?:am|are) not in(?=.* anymore)|moved (?:out of|away from)(?!.* to )|left(?=.* for good)) (.+)'}
  - {key: address, match: '(?:{I} (?:live|reside|am living|are living) at|{I} (?:moved|relocated)(?:[ ]house)? to) ({STREET}.*)', unless: '\bto (?:{SOFTWARE}|(?-i:\p{Lu})\w+ \d)'}
  - {key: city, if: place, match: '(?:{LIVE}|{MINE}(?:home|city|home ?town) (?:is(?:[ ]in)?|to)) {A_TOWN}', unless: '{NOT_A_HOME}'}
  - {key: city, if: place, loose: true, match: '{MOVED} {A_TOWN}', unless: '{NOT_A_HOME}|{TECHNICAL}'}
  - {key: city, if: place, cue: '{HOUSE_MOVE}', match: '(?:(?:{AM} in|it is)(?=.* {LATELY})|{I} bought an? \w+ in(?=.* moved in)) {A_TOWN}', unless: '{NOT_A_HOME}'}
  - {key: city, if: place, match: '(?|(.+?) is (?:my )?(?:new )?home|{I} call (.+?) home)(?:[ ]now|[.!]*$)'}
  # A place that is not listed needs another sign that it is one.
  - {key: city, match: '(?:{LIVE}|{MOVED}) an? {FEW}(?:village|town|hamlet|place|suburb|island) (?:called|named) (.+)', unless: '{NOT_A_HOME}'}
  - {key: city, cue: '{HOUSE_MOVE}', match: '(?:{LIVE}|{MOVED}|{AM} in(?=.* now\b)) (?={AREA}{NAMED}|{UNCAPITALISED}){A_TOWN}', unless: '{NOT_A_HOME}|{TECHNICAL}'}
  - {key: city, match: '(?:{LIVE}(?=.* (?:now|since|with my)\b)|{I} (?:relocated|emigrated) to) (?={AREA}{NAMED}){A_TOWN}', unless: '{NOT_A_HOME}|\b(?:near|outside)\b'}
  - {key: city, if: first, match: '{LIVE} (?={AREA}{NAMED}){A_TOWN}', unless: '{NOT_A_HOME}|\b(?:live|living|based) (?:near|outside)\b'}
  - {key: city, if: place, match: '{I} moved (?|to (?!{SOFTWARE}){NAMED}[\w'' -]+ from (.+)|from (.+) to (?!{SOFTWARE}){NAMED})', unless: '{NOT_A_HOME}|{TECHNICAL}'}
  - {key: city, loose: true, match: '{MOVED} (?!{SOFTWARE}){WHOLE}({NAMED}(?:\w+(?:ton|ville|burgh?|bury|borough|ford|field|mouth|wick|ham|stad|dorf|heim)\b|.* (?:with my (?:family|wife|husband|partner)|to be (?:closer|near)|for (?:work|a new job))).*)'}
  - {if: place, match: '{MOVED} {A_TOWN}', cue: '\byears? ago\b', unless: '{TECHNICAL}|\bin my\b'}
  - {key: city, if: after, match: '(?:{AM} in|it is) ({NAMED}.*) now'}
  - {topic: home, match: '{I} (?:live|rent) (?:(?:in |on )?(?:an? |the ){FEW}(?:flat|apartment|house|room|studio|condo|cottage|farm|village|town|city|countryside|suburbs|floor|dorm|\w*boat|van|caravan|area)\b(?![ ]of)|alone|on my own|by myself|off.grid|with (?:my|{NUMBER}) {FEW}(?:{FAMILY}|{PET}|grand\w+|parents|mother|father|mum|mom|dad|family))'}
  - {if: place, match: 'I (?:am from|come from|grew up in|was (?:born|raised|born and raised) in) {AREA}(.+)'}
  - {key: time-zone, match: '(?|{MY} time ?zone is (?:now )?((?-i:\p{Lu}).*|utc.*|gmt.*|\w\w?[sd]?t\b.*)|{AM} (?:in|on) (?:the )?(?!(?:a|an|same|different|your|another)\b)(.{1,20} time ?zone|(?:pacific|eastern|central|mountain|(?-i:\p{Lu})\w+) time\b|(?:utc|gmt|cest|cet|[pecm][sd]t|ist|aest|jst)\b.*))'}

  # Work
  - {topic: employer, negative: true, ends: true, match: 'I (?|(?:(?:do not work|am not working) (?:at|for)|am not employed (?:at|by)) ({EMPLOYER}.*) anymore|(?:(?:quit|left|lost) my job at|resigned from|(?:was|got) (?:laid off|fired|let go) (?:from|by)) ({EMPLOYER}.*))', unless: '\b(?:and|to) (?:join|start)'}
  - {topic: employer job, negative: true, ends: true, match: 'I (?:(?:quit|lost|left) my job|(?:was|got|have been) (?:laid off|made redundant)|retired|am (?:retired|unemployed)(?=[ ]now))(?![ ](?:at|from|to|the|my|early for)\b){END}'}
  - {key: employer, cue: '{JOB_MOVE}', match: 'I (?:am (?:working )?(?:at|with|for)(?=.* now)|(?:started at|joined|(?:have|got|started) a new job (?:at|with))) ((?!{SOFTWARE}(?<!google))(?:{EMPLOYER}|{UNCAPITALISED}).*)'}
  - {key: employer, match: 'I work (?:at|for) ({UNCAPITALISED} now.*)'}
  # "I am working at the library now" tells where the user sits.
  - {key: employer, match: 'I (?:work|am working(?=[ ]for| at (?!the |an? |starbucks|costa|\w+''s).* now)|am employed|have (?:worked(?=.* (?:since|for|years)\b)|been working)|started working|work {A_JOB_AS}|am {A_JOB}) (?:full.time |part.time |remotely )?(?:at|for|by) ({EMPLOYER}.*)', topic: job, unless: '\b(?:when|whenever|sometimes|before|twice|once|s?he(?: is|''s))\b'}
  - {key: employer, match: '(?:I (?:(?:started|start|am starting|got|took|accepted|landed|have|began|switched to) (?:a|my) (?:new )?(?:job|role|position)(?:[ ]{A_JOB_AS})? (?:at|(?<=new job |new role )with)|accepted (?:an|a job) offer (?:from|at)|handed in my notice .*and joined|(?:got|was) hired (?:by|at)|(?:changed|switched) jobs (?:to|and (?:joined|work at))|(?:left|quit) .{1,30} (?:and|to) (?:join(?:ed)?|start(?:ed)? at|work (?:at|for))|(?:joined|started at)(?=.* {A_JOB_AS}|.* new job))|my (?:new |current )?(?:employer is|job is (?:at|with))) ({EMPLOYER}.*)'}
  - {key: employer, match: '({NAMED}[\w&.]*(?:[ ](?-i:\p{Lu})\w+){0,2}) (?:is my (?:new |current )?employer|(?<!he|she|they|who)[ ]?hired me)'}
  - {topic: employer, ends: true, if: known, match: 'I (?|left (.{2,30}?) for|moved from (.{2,30}?) to) (?!starbucks|costa){NAMED}'}
  - {topic: employer, negative: true, ends: true, if: known, match: '(?|I (?:do not work|am not working) (?:at|for) (.+) anymore|(.{2,30}) (?:let me go|laid me off|fired me)(?:[.!]*$|[ ](?:last |yesterday|on {DAY}|in {MONTH})))'}
  - {topic: employer, negative: true, ends: true, match: 'I (?:changed|switched) (?:jobs|employers|companies){END}'}
  - {key: employer, if: after, match: 'I (?:am (?:at|with)|joined|started at|moved to) ({EMPLOYER}.*)'}
  - {key: employer, match: 'I (?:started at|joined) (?!{SOFTWARE}(?<!google))({NAMED}[\w&.]*(?:[ ](?-i:\p{Lu})\w+){0,2}) (?:last (?:week|month)|on {DAY}|in {MONTH}|\w+ (?:weeks?|months?) ago)', unless: '\b(?:gym|fitness|club|netflix|facebook|linkedin|tinder|strava|duolingo|church|watchers)\b'}
  - {topic: employer, negative: true, ends: true, if: known, match: 'I (?:(?:do not|used to) work (?:at|for)|quit|left|moved on from) ({NAMED}[\w&.]*(?:[ ](?-i:\p{Lu})\w+){0,2})(?=[.!]*$|,| (?:last (?:week|month|year)|in {MONTH}|\w+ \w+ ago|for good|anymore))'}
  - {topic: employer, negative: true, ends: true, if: known, match: 'I am not (?:with|at) ({NAMED}.*) anymore'}
  - {topic: job, negative: true, ends: true, match: 'I (?:am not|do not work as) (?:an?|the) ({FEW}{JOB}) anymore'}
  - {key: job, match: '(?|I (?:work|am working|have been working|started working|retrained|(?:got|started|have) a (?:new )?job) as (?:an? |the )?(?!(?:hard|fast|much|long|well|if|though|needed|part)\b)({FEW}{JOB}.*|(?<=a |an )\w+(?:[ ]\w+)?(?<!team)[.!]*$)|I (?:got|was|have been) promoted to ((?!admin){FEW}(?:{JOB}|head|lead|senior|principal|partner|sergeant|captain)\b.*)|I (?:am(?=.* now)|became) ({A_JOB}.*)|my (?:new |current )?(?:job|job title|role|title|profession|occupation) is (?:an? )?(?!admin\b)({FEW}{JOB}{END}.*|head of .*))'}
  - {topic: job, match: 'I (?:am|have been) (?:\d\d and )?({A_JOB}.*|head of .*)'}
  - {match: '{I} (work in (?:{FIELD}|(?:an?|the) {FEW}(?:industry|sector|{WORKPLACE})){END}|teach (?!you|me|my|him|her|them|it|a lesson)\w+|(?:run|own|manage|lead|founded) (?:an?|my own|our own) {FEW}(?:{WORKPLACE}|caf[eé]|team of))'}
  - {match: '(?:I (?:do|make|build|write|sell|design|fix|drive|repair) .{3,40} for a living|my (?:job|background|degree|field) is in (?!danger|jeopardy|the)\w+|I (?:freelance|specialise|specialize) (?:as|in) \w|I have been (?:an? |in ){FEW}\w+ for (?:\w+ ){1,2}years)'}
  - {match: 'I (work (?:remotely|from home|nights|(?:night|day|rotating|\d+.hour) shifts|the night shift|shifts|weekends|(?:part|full).time|\w+ days a week|\d\w* ?(?:to|-) ?\d|{DAY}s? (?:to|through)))'}
  - {match: 'I (?:(?:study|am studying|major in|am majoring in) (?!(?:for|it|this|that|the|your|hard|best|better|at night|now|and|but|so|all|when)\b)(?:(?<=study |in )\w+|\w+.*\b(?:at|university|college)\b)|am (?:doing|studying for|working on|getting) (?:an?|my) (?:phd|master''?s|mba|degree|doctorate)|graduated (?:from|in|with)|have an? {FEW}(?:degree|phd|master''?s) in)'}

  # Details that have one value, which must look like one
  - {key: birthday, match: '(?:my (?:birthday|date of birth|dob) is|I was born(?=[ ]on)) ({DATE}.*)'}
  - {key: age, match: 'I (?:am|turned) (?:an? )?(\d\d)(?:[ -]years?[ -]old|[ ]?yo\b|(?=[.!]*$|,(?![ ]?\d)| and (?!a half)| now| last ))'}
  - {match: 'I (?:was born in \d{4}|am \d(?:''| ?ft| foot|\.\d\d ?m|\d\d ?cm))'}
  # After a capital "My", a name in small letters may be a remark, so it replaces nothing.
  - {key: favourite-$1, topic: favourite, if: first, match: '(?-i:My|Our) favorite ((?:\w+ )?{TITLED}) (?:is|are) (?!the |\w+ing\b|.* {LATELY})(?=(?-i:\p{Ll}+\b)){VALUE}'}
  - {key: favourite-$1, topic: favourite, match: '{MINE}favorite (?!(?:part|bit|thing|one|so far|of)\b)((?:\w+ ){0,2}?\w+)(?:[ ](?:now|these days|of all time|ever))?(?::| is| are| has changed to| changed to| has to be| has always been) {VALUE}', unless: '\b{TITLED} (?:is|are) (?-i:\p{Ll}+ing)\b'}
  - {key: favourite-$1, topic: favourite, match: '(?!(?:it|that|this|these|those|you|he|she|they|what|which|who)\b)(?:[\w''-]+ ){1,4}(?:is|are|has become|ha(?:s|ve) (?:replaced|overtaken) .{2,30} as) (?:now )?my (?:new |current )?favorite (?!(?:part|bit|thing|one|so far|of|too|now)\b)(\w+(?:[ ](?!now|these|ever)\w+)?)(?:[ ]{LATELY}|[ ]ever)?[.!]*$'}
  - {key: favourite-$1, topic: favourite, match: '(?:I have a new|I changed my|(?:please )?(?:change|update) my) favorite (\w+(?:[ ]\w+)??)(?:[:,]| to| -) (.+)'}
  - {topic: favourite, negative: true, ends: true, if: known, match: '(?|(.{2,30}) (?:is|are) (?:no longer|not(?=.* anymore)) my favorite|my favorite \w+ (?:is|are) (?:no longer|not(?=.* anymore)) (.+))'}
  - {key: $1, match: '{MINE}((?:[\w-]+ )?e-?mail(?:[ ]address)?){IS}(\S+@\S+)'}
  - {key: $1, match: '{MINE}((?:[\w-]+ )?(?:phone|mobile|cell))(?:[ ]number)?{IS}([+(]?\d[\d ().-]{6,})'}
  - {key: $1, match: '{MINE}((?:(?!ip |mac |e-?mail )[\w-]+ )?address){IS}({STREET}.*)'}
  - {key: $1, match: '{MINE}((?:[\w-]+ )?(?:user ?name|handle|gamertag))(?:[ ]on \w+)?{IS}(?!{NO_NAME})(\S+?)[.!]*(?:$|,| now| on )'}
  - {key: $1, match: '{MINE}((?:[\w-]+ )?(?:budget|rent|salary|income))(?:[ ]for {FEW}\w+)?{IS}((?:about |around |capped at |under |up to )?[$€£]?\d.*)'}
  - {key: $1, match: '{MINE}((?:(?!file |font |batch |sample |image |page |screen |window )[\w-]+ )?size|blood (?:type|group)|height){IS}((?:an? |uk |us |eu )?(?:\d.*|x*[sml]\b|small|medium|large|(?:ab?|b|o)\b).*)'}
  - {key: $1, match: '{MINE}((?:native|first|preferred|second) language|mother tongue){IS}({LANGUAGE})'}
  - {key: $1, match: '{MINE}(preferred (?:\w+ )?\w+|go-to (?:\w+ )?\w+){IS}{VALUE}'}
  - {key: $1, match: '{MINE}((?:[\w-]+ )?(?:deadline|anniversary|wedding)){IS}({DATE}.*)'}
  - {key: $1, type: episodic, match: '{MY} ((?:order|ticket|case|booking|invoice|reference) (?:id|number|no\.)){IS}(#?[\w-]*\d.*)'}
  - {key: $1, match: '(?:{MY} |I (?:have|got) a new )(?!(?:error|status|exit|lucky|version|build|line|process|session|request|tracking|flight|room|seat|table|port|page|issue|job|run|commit)\b)((?:[\w-]+ ){0,2}(?:id|number|no\.|(?:post|zip|postal) ?code)){IS}(#?[\w+(-]*[ ]?\w*\d.*)'}
  - {key: email, match: '(?:you can )?(?:reach|e-?mail|contact) me (?:at|on) (\S+@\S+)'}
  - {key: email, cue: '\b(?:old|new) e-?mail', match: '(?:please )?use (\S+@\S+) (?:{ALWAYS}|instead)'}
  - {key: phone, match: '(?:you can )?(?:reach|call|text|contact) me (?:at|on) ([+(]?\d[\d ().-]{8,})'}
  - {match: '(?:the )?(?:account|customer|policy|member(?:ship)?|frequent fl[yi]er|loyalty|employee|patient) (?:number|id|no\.)(?:[ ]is|:)? #?[\w-]*\d[\w-]{2,}'}
  - {key: plan, match: '(?:{AM} on|{I} (?:upgraded|downgraded|switched) to) the (?!wrong|same|right|other)(\w+ (?:plan|tier|subscription))\b(?![ ]page)'}

  # Changes
  - {topic: taste, negative: true, ends: true, match: 'I (?:(?:do not (?:like|love|enjoy|prefer)|am not (?:into|a (?:\w+ )?fan of))(?=.* anymore)|(?:have )?(?:gone|went) off|(?:hate|dislike|can not stand)(?=.* now)) {LASTING}(.+)'}
  - {topic: taste, negative: true, ends: true, if: known, match: 'I used to (?:like|love|enjoy|prefer|be into) (.+)'}
  - {topic: taste, ends: true, match: 'I (?:prefer|like) {LASTING}.+ (?:over|to|instead of|rather than|more than) (.+ {LATELY})'}
  - {topic: taste, ends: true, match: 'I (?:prefer|like) {LASTING}.+ {LATELY},? not (.+)'}
  - {topic: taste, ends: true, match: 'I prefer {LASTING}(?:[\w-]+ ){1,2}(\w+) {LATELY}'}
  - {key: car, topic: has, negative: true, match: '{I} (?:(?:sold|got rid of) (?:my|our|the) (?=car{END})|do not (?:have|own) a (?=car anymore))(car)'}
  - {topic: has, negative: true, ends: true, match: '{I} (?|do not (?:have|own) (?:an?|my|our|the) ({FEW}(?:{PET}|{BELONGING})) anymore|(?:sold|gave away|got rid of|rehomed) (?:my|our|the) ({FEW}(?:{PET}|{BELONGING})){END})'}
  - {topic: has, negative: true, ends: true, if: known, match: '(?|(?:my|our) ({PET}(?:[ ]\w+)?) (?:died|passed away)|{I} had to put (?:my|our|the) ({PET}) (?:down|to sleep))'}
  - {key: relationship, match: 'we (?:split up|broke up|separated|divorced){END}', cue: '\bmy (?:wife|husband|partner) and I\b'}
  - {negative: true, ends: true, match: '{AM} not (?:an? )?({DIET}|{TRAIT}|married|single|engaged) anymore'}
  - {negative: true, ends: true, match: '{I} (?|do not ({HABIT}(?![ ](?:it|that|this|them|you)\b).*) anymore|(?:quit|stopped|gave up|have given up|cut out) (?:being (?:an? )?)?((?:eat|drink|smok|vap|driv|fly|play|wear|gambl)ing\b(?![ ](?:it|that|this|at|for|when|around)\b).*|{FOOD}|{PASTIME}|{DIET}))'}
  - {negative: true, ends: true, match: '{I} (?:do not use(?=.* anymore)|stopped using) ({NAMED}.*|{SOFTWARE}.*)'}
  - {negative: true, ends: true, if: known, match: '{I} (?|(?:am|are) not (?:an? |on )?(.+) anymore|do not (?!have|want|need|know|think|care|see|get)(.+) anymore|used to (?:be (?:an? )?)?(?!.* with )(.+)|(?:stopped|quit|gave up) (\w+ing\b.*)|am not (?:an? )?({DIET})(?!-))'}
  - {ends: true, match: '{I} (?:switched|(?:am|are) switching|migrated) (?:over )?from (?!(?:the|one|this|that|page|tab|line|step)\b)(.{2,30}?) to \w'}
  - {ends: true, match: '{I} (?:use|drink|eat|drive|play) {LASTING}.+ instead of (.+)'}
  - {topic: diet, negative: true, ends: true, match: 'I (?:eat|started eating|am eating|(?:went|am) back to eating) meat(?:[ ]again|[ ]now|(?<=to eating meat))'}

  # What one is
  - {key: diet, match: '(?:{AM}|{I} (?:went|have gone|became|have become|turned|have been|eat|follow|switched to)) (?:\d\d and )?(?:an? )?(?:strict |lifelong )?({DIET})(?:s|[ ]diet|[ ]household|[ ]family)?(?![ ]at\b)(?:{END}|[ ](?:last|this year|\w+ \w+ ago))'}
  - {key: relationship, match: '(?:I am|{I} got|{I} have been) (?:an? )?(married|single|divorced|widow(?:ed|er)?|engaged|separated)(?:(?![ ](?:in|with|from(?![ ]my {FAMILY})) (?!\d|{MONTH})){END}|[ ]to {NAMED}|[ ]with {NUMBER} {FAMILY}|[ ]last |[ ]\w+ \w+ ago)'}
  - {match: '(?:{AM}|I have been|I became) (?:\d\d and )?(?:an? )?(?:practi[cs]ing |devout |strict |proud )?({TRAIT})(?:[ ](?:household|family|citizen))?{END}'}
  - {negative: true, match: 'I am not (?:an? )?(?:big )?(morning person|smoker|drinker|religious|married|native (?:\w+ )?speaker){END}'}
  - {match: '(?:I am (?:an? )?(?:fluent in|native|learning|studying)|{I} (?:only )?speak(?:[ ](?:fluent|some|a little|basic))?|I have been learning) ({LANGUAGE}.*)'}
  - {match: '({LANGUAGE}) is (?:not )?my (?:first|second|native|mother) (?:language|tongue)'}
  - {match: '{I} (?:keep|eat|only eat|observe|follow|am on|are on|fast (?:during|for)) (?:an? |the )?(?:strict )?(kosher|halal|shabbat|sabbath|ramadan|keto|paleo|[\w-]+(?:[ ]\w+)? diet|(?:gluten|dairy).free)\b'}
  - {match: 'I (?:am (?:afraid|scared|terrified) of|have a (?:fear|phobia) of) (heights|flying|spiders|dogs|needles|snakes|water|the \w+|\w+s{END}|\w+ spaces)|I (?:get|am) (?:(?<=get )(?:sea|car|motion |travel )sick|claustrophobic)'}
  - {match: 'I am (?:an? )?(?:total |complete )?(?:beginner|novice|expert|new) (?:at|in|to|with) (?:{SOFTWARE}|{PASTIME}|programming|coding|cooking|investing)'}

  # What one has
  - {topic: has, match: '{I} (?:have|own|adopted|got|rescued) ({NUMBER} (?!(?:question|problem|issue|photo|picture|meeting|call|feeling|friend|sick|few|lot|hot)s?\b)(?:(?!(?:of|about|for|with|to|on)\b)[\w-]+,? ){0,3}?(?:{FAMILY}|{PET})(?![ ]?-)(?:{END}|[ ](?:named|called|aged|last)\b).*)'}
  - {topic: has, match: '{I} (?:own|bought(?=[ ]an? (?:new )?(?:house|flat|apartment|condo))|have(?![ ]an? (?:broken|flat|dead))) ((?:an?|my own|our own) (?:(?!(?:of|about|for|with|to|on|question)\b)[\w-]+ ){0,2}?{BELONGING}){END}'}
  - {topic: has, negative: true, match: '{I} (?:do not (?:have|own) (?:an? |any )?|have no )({BELONGING}|{PET}|kids|children){END}'}
  - {topic: has, match: '(?:my|our) (?:\w+ )?((?:{FAMILY}|{PET})(?:''s? names? (?:is|are)| (?:is|are) (?:called|named)) {PERSON}.*)'}
  - {key: car, topic: has, match: '(?:I drive|my (?:new )?car is) an? ((?:\d{4} |\w+ )?(?:{CAR}|{NAMED}).*)'}
  - {match: 'I (wear (?:an? )?(?:size|glasses|contacts|contact lenses|hijab|medium|large|small|x+l)\b.*|am an? size \w+)'}

  - {key: $1, match: 'my (?:main |work |new |current )?(laptop|computer|phone|editor|ide|browser|camera|bike|os|distro) is (?:an? )?(?!{NO_NAME})((?:{NAMED}|{SOFTWARE}|iphone).*)'}
  - {key: $1, match: '(?:my|our) (?:new )?(doctor|gp|dentist|bank|gym|local \w+|home airport|nearest airport|alma mater|major) is ({NAMED}.*)'}
  - {topic: has, match: '(?:my|our) ((?:{FAMILY}|{PET}) (?:is|are) (?:\d\d?|{NUMBER}(?<!a|an))(?:[ ]and \w+)?(?:[ ](?:years|months) old)?(?:[.!]*$|(?<=\d) and |,))'}
  - {topic: has, match: '{I} (?:(?:had|are expecting|am expecting) (?:a baby|twins|our \w+ (?:child|baby))|have twins\b|have (?:an? )?\w+[ -](?:year|month)[ -]old\b(?![ ](?!{FAMILY}|{PET}|and|who|at)\w)|keep (?:bees|chickens))'}
  - {match: 'I am (?:an? )?(?:member of (?:the |an? )?(?:{NAMED}|{FEW}(?:club|choir|band|union|church))|citizen of|(?:dual|{NAMED}\w+) (?:citizen|national)|in (?:my (?:early |mid.|late )?(?:\w+ties|\d0s)|my \w+ year (?:of|at)|high school|college|grad school|the (?:army|navy|military|air force|marines))\b|\d\d[ -]years?[ -]old)'}

  # Tastes and habits
  - {topic: taste, negative: true, match: '(?!(?:it|this|that|the|your|my|these|those)\b)(\w+(?:[ ]\w+)?) (?:tastes? like soap to me|(?:is|are) not (?:my thing|for me)[.!]*$|gross(?:es)? me out|disgusts? me|(?:does|do) not agree with me)'}
  - {topic: taste, match: '(?!(?:it|this|that|the|your|my|these|those)\b)(\w+(?:[ ]\w+){0,2}) (?:is|are) (?:my (?:(?:main|biggest) )?(?:hobby|passion|go-to|comfort food)\b|the only \w+ I (?:will |can )?(?:eat|drink|use|wear))'}
  - {match: '{I} (?:(?:switched|have gone over) to (?:{FEW}(?:{FOOD}|tea|decaf)|{SOFTWARE}(?<=linux|mac|vim|emacs|android|iphone|firefox))(?=[.!]*$|[ ](?:last|for good|now))|(?:started|took up|picked up) (?:playing |learning |doing )?(?:the )?(?:{PASTIME}|{LANGUAGE})(?=[.!]*$|[ ](?:last|lessons|classes|this year|in {MONTH}|\w+ \w+ ago)))'}
  - {match: '{I} (?:run (?:half.)?(?:marathons|ultras|triathlons)|(?:sing|play)(?:[ ]\w+)? in an? {FEW}(?:choir|band|orchestra|league)|ride an? (?:{NAMED}|motorbike|motorcycle|bike|horse)|grow my own|brew my own|(?:make|bake) my own|homeschool|rent[.!]*$|(?:take|ride) the (?:bus|train|tram|subway|metro) to work|(?:wake|get) up at \d.*(?:am|morning)[.!]*$|(?:look after|care for) my (?:elderly )?(?:mother|father|mum|mom|dad|parents))'}
  - {match: '(?:{REGULARLY}|on {DAY}s),? {I} (?:{HABIT}|go|run|walk|train|work|meditate|attend|visit|have (?:class|therapy|practice))\b'}
  - {topic: taste, negative: true, match: '(?:{I} (?:hate|dislike|detest|loathe|can not stand|(?:do not|have never) (?:like|enjoy|care for)d?)|I am not (?:into|keen on|an? (?:\w+ )?fan of)) {LASTING}(.+)', unless: '{OF_THE_MOMENT}'}
  - {topic: taste, match: '{I} (?:always |usually |have always )?(?:{LIKE}d?(?<!liked|loved|enjoyed)|(?<=have always )(?:liked|loved|enjoyed|preferred)) (?:{LASTING}|(?=my (?:coffee|tea|steak|eggs|answers|code)\b))(.+)', unless: '{OF_THE_MOMENT}'}
  - {topic: taste, match: '(?:I am an? (?:big|huge|massive|lifelong|die-hard) (?!(?:fan)\b)(?=.{2,30} (?:fan|nerd|buff|lover))|my (?:main |biggest )?(?:hobby is|hobbies (?:are|include)|passion is) |I support (?={NAMED}\w+(?:[ ]\w+)?[.!]*$))(.+)'}
  - {topic: taste, match: 'I would (?:always rather|rather(?=.* than .*(?:whenever|always|any day|in general))) (.+)'}
  - {negative: true, match: '{I} (?:{NOT} ((?:eat|drink|smoke|drive|fly|swim|tolerate|digest|celebrate|wear|speak(?=[ ]{LANGUAGE})|watch|work(?=[ ](?:on )?(?:weekends|nights|{DAY}s)))(?:[.!,]*$|,|[ ](?:at all|so|or|and)\b|[ ]{LASTING}(?!another|enough|yet|there|here|right|until|before \d)).*))', unless: '{OF_THE_MOMENT}'}
  - {negative: true, match: '(?|{I} (?:{NOT} (?:have|do|touch|handle)|avoid|have to avoid|stay away from) ({FOOD}.*)|no ({FOOD}) for me,? ever)', unless: '\b(?:left|at home|in the (?:house|fridge)|on hand)\b|\bdo not have\b'}
  - {negative: true, match: '{I} (?:do not|never) use ({SOFTWARE}|social media|facebook|whatsapp)'}
  - {match: '{I} (?:play|practi[cs]e|do|coach|took up|have (?:played|been (?:playing|doing|practi[cs]ing))|go|am learning(?:[ ]to play)?) (?:the )?({PASTIME}.*)'}
  - {match: '{I} ((?:use|code in|program in|develop (?:in|on)|write(?:[ ]in)?(?=[ ]{SOFTWARE})|run(?=[ ]{SOFTWARE})|bank with|shop at) (?:an? )?(?:{SOFTWARE}(?<!step|page|plan|word|level)|{NAMED}\w+(?:[ ](?-i:\p{Lu})\w+)?(?=[.!]*$|[ ](?:for|as|at work|and|now|daily)\b)).*)', unless: '\b(?:but|it|this|that|here|when|and (?:the|get|now|nothing))\b'}
  - {match: '{I} (?:always|usually|only|normally|typically|never) ((?:{HABIT}|(?:pay|book|order|buy|shop|use|take|sit|wake|get up|go to (?:bed|the gym|church)|sleep|work|run|walk|stay|deploy|code|write|read|skip|have (?:\w+ )?(?:breakfast|lunch|dinner|coffee|tea))\b)(?![ ](?:it|that|this|them|you|your|into|out of|too|so|forever|things|the wrong|myself)\b).*)', unless: '{OF_THE_MOMENT}'}
  - {match: '{I} ((?:{HABIT}|(?:go|run|walk|take|do|train|work|meditate|attend|visit|swim|lift|ride|read|pray|fast|bake|sing|wake|get up)\b)(?![ ](?:not|it|this|that|into|there|a few)\b).*\b{REGULARLY}.*|(?:commute|cycle|bike|walk|drive) (?:to work|by \w+).*|volunteer (?:at|with|for) .*|collect \w+(?:[ ]\w+)?[.!]*$|smoke[.!]*$|(?:take|drink) my (?:coffee|tea) .*|drink (?:black |green |decaf )?(?:coffee|tea)\b.*|am training for (?:an?|my) .*)'}
  - {match: '(?:our|my) (?:team|company|project|stack|codebase|backend|servers?|office|shop) (?:only )?(?:uses?|runs?(?:[ ]on)?|is (?:written|built|based) (?:in|on)|is) ({SOFTWARE}.*|(?<!is ){NAMED}.*)'}
  - {match: '{I} can not (?:spend|afford|go|pay) (?:more than|over|above) [$€£]?\d.* (?:a|per) \w+'}

  # Wordings that show a fact to be lasting, whatever its nouns. None replaces anything.
  - {match: 'I (?:grew up|was (?:born|raised|brought up)) (?:in|on|near|with|speaking|\w+ing|{TRAIT}) (?!{NOWHERE}|an? barn|the wrong)\w|I retired (?:from|in|last)\b'}
  - {match: '{I} have (?:not (?=eaten|drunk|smoked|driven))?(?!not|never|been (?:\w+ ){0,2}(?:wait|try|ask|tell|charg|bill|get|look|mean|want|think)|had (?:this|the)|seen|heard|received|felt|logged|used (?:it|this|my))\w+.* (?:(?:for|in) (?:\w+ ){0,2}(?:years|decades?)|(?:my whole|all my) life|since (?:I was|college|school|uni\w*|childhood|birth|19\d\d|20[01]\d))\b', unless: '{OF_THE_MOMENT}|\b(?:it|so|such|like)\b'}
  - {topic: has, match: '{I} (?:own (?:an?|two|three|\d+) (?!lot|bit|few|copy)\w|bought (?:my|our) first (?:house|home|flat)|have an? [\w -]{3,25}(?:, not an? | (?:named|called) (?-i:\p{Lu})\p{Ll}+(?:[.!]*$|[ ]who)))', unless: '{TECHNICAL}|\b(?:file|folder|table|column|class|function|sheet|question|problem|friend|colleague|character|customer|client)\b'}
  - {match: '{I} (?:sell|coach|collect|breed|restore|tutor|(?:write|make|build|design|edit|paint)(?=[ ](?:\w+ ){0,2}(?:novels|books|fiction|poetry|music|games|furniture|jewel\w+|websites|software))) (?!myself|dust)(?:{LASTING}|my ).'}
  - {topic: job, match: '(?:I am (?:the|an?) {FEW}(?:{JOB}|owner|treasurer|chair\w*|president|head|captain|landlord|organi[sz]er|volunteer) (?:of|at|for|with) (?:an?|our|my|\d+|{NAMED})|my (?:day )?job (?:is|involves) (?!\w+ing (?:me|my)|boring|exhausting|\w+ing[.!]*$)\w+ing )', unless: '\b(?:account|repo\w*|file|workspace|ticket)\b'}
  - {topic: has, match: '(?:we are a (?:family|household) of {NUMBER}\b|my {FEW}(?:{FAMILY}|mother|father|mum|mom|dad|parents)[\w-]* lives? with (?:me|us)|(?:my|our) (?:{PET}|{FAMILY}),? (?-i:\p{Lu})\w+,? is (?:\d\d?|{NUMBER}(?<!a|an))(?:[ ]years old)?{END})'}
  - {topic: job, match: 'I am (?:an?|the only) (?!{FEW}(?:customer|patient|guest|visitor|regular|mess|nobody|joke|candidate|applicant|one)\b){FEW}\w+ (?:by (?:day|trade|profession|training)\b|at an? {FEW}{WORKPLACE})|I am an? (?:freshman|sophomore|junior|senior) (?:at|in) |I (?:go to (?:uni\w*|college) (?:in|at)|served in the (?:army|navy|military|air force|marines))\b|my (?:company|business) is called {NAMED}'}
  - {match: 'I (?!want|would|will|need|plan|hope|am |was |do not |used )\w+(?<!ed) .*\b(?:as a (?:hobby|side (?:job|gig|hustle))|professionally|competitively)(?=[.!]*$|,)', unless: '\b(?:it|this|that|to)\b'}
  - {match: 'I am an? (?!(?:bit|little|lot|total|real|big|complete|bad|terrible|hard|good|quick|slow)\b)(?:\w+ )?(?!(?:custom|us|call|buy|sell|passeng|visit|los|winn|gon|suck|disast|monst|believ|strang|numb|charact|play|comput|err|impost|bett|oth|long|rath|subscrib|memb|pretend|danger)[eo]r\b)\w{3,}(?:er|or|ist|ian)(?![ ](?:for|in|from|by|with|as|here|now|again)\b){END}'}
  - {match: 'I (?:(?:write|edit|consult|drive|play \w+|do \w+ing) for (?:an?|several|local) (?!(?:while|bit|minute|second|day|few (?:min|sec|hour|day))\w*)\w|(?:{HABIT}|knit|sew|read|run|hike|bake|draw|paint|fish) a lot{END})'}
  - {match: 'I am an? (?:{SOFTWARE}(?<!page|plan|level)) (?:user|person|guy|girl)\b|I am an? {NAMED}\w+(?:[ ]\w+)? (?:fan|supporter)\b|I am the (?:youngest|oldest|eldest) of {NUMBER}\b|{I} celebrate {NAMED}|I have (?:dual|{NAMED}\w+) (?:citizenship|nationality)'}

  # Standing instructions
  - {type: procedural, match: 'I (?:always|never) want (?!to\b){LASTING}', unless: '{OF_THE_MOMENT}'}
  - {type: procedural, match: '(?:please )?(?:always|never|do not ever) {STYLE}(?![ ](?:never|up|with the end|a book)\b)'}
  - {type: procedural, match: '{ALWAYS},? (?:.{0,40}, )?(?:please )?(?:only |always |never |do not |no |I (?:want|would like) )?(?:{STYLE}|(?<=no |want |like )\w)'}
  - {type: procedural, match: '(?:please )?(?:only |do not |no )?(?:{STYLE}|\w+, not \w+).* {ALWAYS}'}
  - {type: procedural, match: '(?:please )?(?:do not (?:call|phone|text|e-?mail|contact|message) me (?:before|after|on|at work|during)|stop (?:using (?:emoji|bullet|exclamation)|calling me ))'}

  # Decisions
  - {type: episodic, match: '(?:{I} (?:decided (?:on|to (?:go with|use|adopt|keep|stay|switch|drop))|agreed (?:on|to (?:use|drop|keep))|settled on|opted for|have chosen)|let''?s (?:go with|stick with|settle on)|{I} (?:will|am|are) (?:go(?:ing)?|stick(?:ing)?) with|(?:final (?:decision|answer)|decision)(?:[ ]is|:)) (?!(?:it|that|this|these|those|you|your|what|my|him|her|them|option|number|the \w+ one|the (?:flow|first|second|third|last|other|same))\b)\w'}
