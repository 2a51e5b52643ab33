"""The language data: spaCy's parsers, and the corpora that the lexicon is compiled from."""

import os
import shutil
import zipfile
from pathlib import Path, PurePosixPath

from bridge.local.cache import cached

PARSER_VERSION = "3.8.0"
NLTK_DATA_VERSION = "2022.05.27"
CORPORA = (
    "wordnet",
    "omw-1.4/cow",
    "extended_omw/wikt/wn-wikt-cmn.tab",
    "semcor",
)
# Where `CORPORA` lie in that package's 496 MB, in units of 100 KB, and the SHA-256 of their files.
CORPORA_PARTS = (
    (25, 30), (409, 520), (556, 629), (1143, 1148), (1166, 1171), (1208, 1215), (1333, 1343),
    (1566, 1582), (1600, 1639), (1727, 1748), (1898, 1903), (1941, 1959), (1971, 1990),
    (2033, 2038), (2073, 2089), (2209, 2216),
)  # fmt: skip
CORPORA_HASH = "966ccfdb057bebf65410b28300bd09ecc44ded69052df31d1fa6479160bc0b6f"


def parser_folder(name: str) -> Path:
    """The folder that `spacy.load` takes."""
    model = f"{name}-{PARSER_VERSION}"

    def build(folder: Path) -> None:
        from bridge.local import conda

        spec = f"spacy-model-{name} =={PARSER_VERSION}"
        conda.extract(spec, folder, lambda path: _below(model, path))

    return cached(model, build)


def corpora() -> Path:
    """A folder laid out like `nltk_data/corpora`, holding `CORPORA`."""
    return cached(f"corpora-{NLTK_DATA_VERSION}", _build_corpora)


def _build_corpora(folder: Path) -> None:
    own = [
        Path(root, "corpora") for root in os.environ.get("NLTK_DATA", "").split(os.pathsep) if root
    ]
    if all(any(_copy(corpus, root, folder) for root in own) for corpus in CORPORA):
        return
    from bridge.local import conda

    def place(name: PurePosixPath) -> str | None:
        path = _below("corpora", name)
        return path if path and any(_within(corpus, path) for corpus in CORPORA) else None

    spans = [(start * 100_000, end * 100_000) for start, end in CORPORA_PARTS]
    conda.extract_parts(f"nltk_data =={NLTK_DATA_VERSION} *_0", spans, CORPORA_HASH, folder, place)


def _copy(corpus: str, root: Path, folder: Path) -> bool:
    """Copy a corpus from the user's NLTK data, where NLTK keeps it unpacked or zipped."""
    source, zipped = root / corpus, root / f"{corpus.split('/')[0]}.zip"
    if source.is_dir():
        shutil.copytree(source, folder / corpus, dirs_exist_ok=True)
    elif source.is_file():
        (folder / corpus).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / corpus)
    elif zipped.is_file():
        with zipfile.ZipFile(zipped) as archive:
            archive.extractall(folder, [n for n in archive.namelist() if _within(corpus, n)])
    return (folder / corpus).exists()


def _within(corpus: str, path: str) -> bool:
    return PurePosixPath(path).is_relative_to(corpus)


def _below(ancestor: str, name: PurePosixPath) -> str | None:
    if ancestor not in name.parts[:-1]:
        return None
    return "/".join(name.parts[name.parts.index(ancestor) + 1 :])
