"""Large libraries: the same work file by file, on every core or a cluster, in level memory."""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.bulk.corpus import Corpus
    from ppl_rdf.bulk.dispatch import ConvertOptions, Dispatcher
    from ppl_rdf.bulk.store import Store
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = ["ConvertOptions", "Corpus", "Dispatcher", "Store"]
