# shellcheck shell=bash
# Three pages that a model tells apart by meaning.

write_documents() {
    mkdir docs
    echo 'Refunds reach your card within five days.' >docs/refunds.md
    echo 'Parcels leave the warehouse every morning.' >docs/shipping.md
    echo 'The back of the lamp has a switch.' >docs/lamp.md
}
