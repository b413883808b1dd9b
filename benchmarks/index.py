"""The index beside exact sparse search and three approximate libraries."""

import time
import tracemalloc

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.random_projection import GaussianRandomProjection

from benchmarks import synthetic
from benchmarks.corpora import both
from benchmarks.running import show
from latticetag.core.index import Index
from latticetag.core.index.minhash import MinHash
from latticetag.core.weights.frequencies import DocumentFrequencies
from latticetag.core.weights.tfidf import TfIdf

SIZES = (100_000, 1_000_000)
QUERIES = 500
DIMENSIONS = 512


def index(arguments):
    """Recall@1 and queries a second. Peers get all queries at once; we get them one by one."""
    for size in SIZES:
        compare(arguments, size, lambda *vectors: [exact(*vectors)])


def index_libraries(arguments):
    """The same beside approximate libraries, which are too slow to build at the larger size."""
    compare(arguments, SIZES[0], lambda *vectors: [dense(*vectors), pynndescent(*vectors)])


def compare(arguments, size, peers):
    counts, heard = synthetic.passages(both(arguments.corpora)[0], size, QUERIES)
    frequencies = DocumentFrequencies()
    frequencies.add(counts)
    tfidf = TfIdf.fit(frequencies, damped=True)
    vectors, queries = tfidf.weigh(counts).core, tfidf.weigh(heard).core
    stored, asked = (
        csr_matrix((r.values, tfidf.column_of[r.terms], r.offsets), (r.height, len(tfidf.idf)))
        for r in (vectors, queries)
    )
    best = (asked @ stored.T).max(axis=1).toarray().ravel()
    show(f"{size:,} examples", f"median cosine of the nearest {np.median(best):.2f}")
    for settings in (latticetag(vectors, queries), *peers(stored, asked)):
        for name, search in settings:
            search()
            started = time.process_time()
            rows = search()
            rate = QUERIES / (time.process_time() - started)
            cosines = np.asarray(asked.multiply(stored[rows]).sum(axis=1)).ravel()
            show(name, f"{np.mean(cosines >= best - 1e-5):.3f}", f"{rate:,.0f}")


def latticetag(vectors, queries):
    Index(MinHash()).insert({"warm-up": 1}, vectors.row(0))
    tracemalloc.start()
    built = Index(MinHash.for_rows(vectors.height))
    built.insert(dict.fromkeys(map(str, range(vectors.height)), 1), vectors)
    size = tracemalloc.get_traced_memory()[0] / vectors.height
    tracemalloc.stop()
    singly = [queries.row(row) for row in range(queries.height)]
    yield (
        f"latticetag, {size:.0f} bytes an example",
        lambda: [built.search(q, 1).rows[0] for q in singly],
    )


def exact(stored, asked):
    from sparse_dot_topn import sp_matmul_topn

    postings = stored.T.tocsr()

    def scipy():
        product = asked @ postings
        spans = zip(product.indptr, product.indptr[1:], strict=False)
        return [product.indices[first + product.data[first:last].argmax()] for first, last in spans]

    yield "SciPy", scipy
    yield "sparse_dot_topn", lambda: sp_matmul_topn(asked, postings, top_n=1).indices


def dense(stored, asked):
    """These need dense vectors, so they search a random projection, and we re-rank the finds."""
    import faiss
    import hnswlib

    faiss.omp_set_num_threads(1)
    projection = GaussianRandomProjection(DIMENSIONS, random_state=0).fit(stored)
    points, probes = (normalize(projection.transform(m)).astype("f4") for m in (stored, asked))

    def reranked(found):
        pairs = zip(asked, found.astype(np.int64), strict=True)
        return [rows[(stored[rows] @ query.toarray()[0]).argmax()] for query, rows in pairs]

    flat = faiss.IndexFlatIP(DIMENSIONS)
    flat.add(points)
    graph = hnswlib.Index("ip", DIMENSIONS)
    graph.init_index(len(points), M=16, ef_construction=40)
    graph.add_items(points)
    for count in (30, 300, 2000):
        yield f"FAISS flat, {count} re-ranked", lambda n=count: reranked(flat.search(probes, n)[1])
        yield (
            f"hnswlib, {count} re-ranked",
            lambda n=count: reranked(graph.knn_query(probes, n, num_threads=1)[0]),
        )


def pynndescent(stored, asked):
    from pynndescent import NNDescent

    graph = NNDescent(stored, metric="cosine", n_neighbors=30, random_state=0, n_jobs=1)
    for epsilon in (0.0, 0.1, 0.2):
        yield f"PyNNDescent, ε {epsilon}", lambda e=epsilon: graph.query(asked, 10, e)[0][:, 0]
