"""The language data: spaCy's parsers, and the corpora that the lexicon is compiled from."""

import os
import shutil
import zipfile
from pathlib import Path, PurePosixPath

from bridge.local.cache import cached

PARSERS = {"zh": "zh_core_web_sm", "en": "en_core_web_sm"}
PARSER_VERSION = "3.8.0"
NLTK_DATA_VERSION = "2022.05.27"
CORPORA = (
    "wordnet",
    "omw-1.4/cow",
    "extended_omw/wikt/wn-wikt-cmn.tab",
    "semcor",
)


def parser_folder(language: str) -> Path:
    """The folder that `spacy.load` takes."""
    model = f"{PARSERS[language]}-{PARSER_VERSION}"

    def build(folder: Path) -> None:
        from bridge.local import conda

        spec = f"spacy-model-{PARSERS[language]} =={PARSER_VERSION}"
        conda.extract(spec, folder, lambda name: _below(model, name))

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

    conda.extract(f"nltk_data =={NLTK_DATA_VERSION}", folder, place)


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
