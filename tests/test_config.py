import fnmatch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.config import Settings, fits, load_settings
from bridge.errors import SensebridgeError
from bridge.search.rerankers import prepare_rerankers


@pytest.fixture
def load(tmp_path):
    def load(text, environ=(), encoding="utf-8", **overrides):
        (path := tmp_path / "sensebridge.toml").write_text(text, encoding=encoding)
        return load_settings(path, dict(environ), **overrides)

    return load


def test_nothing_has_to_be_set():
    assert load_settings(environ={}) == Settings()


def test_options_beat_variables_which_beat_the_file(load):
    environ = {"SENSEBRIDGE_PORT": "2", "SENSEBRIDGE_WORKERS": "2", "SENSEBRIDGE_SHADOW": "true"}
    settings = load('port = 1\nworkers = 1\nhost = "::1"', environ, port=3, workers=None)
    assert (settings.port, settings.workers, settings.host, settings.shadow) == (3, 2, "::1", True)


def test_lists_in_variables_are_separated_by_commas():
    settings = load_settings(environ={"SENSEBRIDGE_UPSTREAM": "http://a:1, https://b/es"})
    assert settings.upstream == ("http://a:1", "https://b/es")


def test_the_port_variable_that_kubernetes_injects_is_ignored():
    assert load_settings(environ={"SENSEBRIDGE_PORT": "tcp://10.0.0.1:80"}).port == Settings().port


def test_a_profile_is_read_with_paths_relative_to_its_file(load, tmp_path):
    (tmp_path / "词.txt").write_text("a, b")
    text = '[[profiles]]\nindex = "a-*, b"\nsynonyms = ["词.txt"]\n[profiles.weights.zh]\nwpl = 1'
    settings = load(text, encoding="utf-8-sig")
    assert settings.profile_for("b").synonyms == (tmp_path / "词.txt",)
    assert settings.profile_for("a-1").weights == {"zh": {"wpl": 1.0}}
    assert settings.profile_for("c").weights == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wrokers = 2", "unknown key `wrokers`. Did you mean `workers`?"),
        ("window = 20", "It belongs under a [[profiles]] line"),
        ("workers = 0", "`workers`: Expected `int` >= 1"),
        ('[[profiles]]\nindex = "a"\nwindow = 5000', "`profiles[0].window`"),
        ('[[profiles]]\nindex = "a"\nmode = "best"', "`profiles[0].mode`"),
        ('[[profiles]]\nindex = "a"\ntitel = "name"', "Did you mean `title`?"),
        ('[[profiles]]\nindex = "a"\nport = 1', "It belongs above the first [[profiles]] line"),
        ('[[profiles]]\nindex = "a"\nallow = ["magic"]', "`profiles[0].allow[0]`"),
        ('[[profiles]]\nindex = "a"\nsynonyms = ["no.txt"]', "`profiles[0].synonyms[0]`"),
        ('[[profiles]]\nindex = "a"\nweights.en.wpl = nan', "`profiles[0].weights"),
        ("[[profiles]]\nwindow = 5", "missing required field `index`"),
        ("tls_cert = 5", "`tls_cert`"),
        ('tls_key = "sensebridge.toml"', "`tls_key` is set without `tls_cert`"),
        ('upstream = "localhost:9200"', "Give a URL such as"),
        ('upstream = "http://localhost:port"', "Give a URL such as"),
        ("port = ", "not valid TOML"),
    ],
)
def test_an_error_names_the_key(load, text, message):
    with pytest.raises(SensebridgeError) as error:
        load(text)
    assert message in str(error.value)


def test_an_error_in_a_variable_names_it():
    with pytest.raises(SensebridgeError, match="SENSEBRIDGE_WORKERS"):
        load_settings(environ={"SENSEBRIDGE_WORKERS": "many"})


def test_credentials_in_the_upstream_are_refused_and_not_repeated():
    with pytest.raises(SensebridgeError, match="keeps no credentials") as error:
        Settings(upstream=("https://admin:hunter2@localhost:9200",))
    assert "hunter2" not in str(error.value)


@given(st.text("ab*", max_size=7), st.text("ab", max_size=7))
def test_patterns_match_as_shell_stars_do(pattern, name):
    assert fits(pattern, name) == fnmatch.fnmatchcase(name, pattern)


def test_a_log_level_may_be_in_capitals(load):
    assert load('log_level = "INFO"').log_level == "info"


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ('log_level = "loud"', "debug, info, warning, error"),
        ('[[profiles]]\nindex = "a"\nwiden = "yes"', "never, sparse, always"),
        ('[[profiles]]\nindex = "a"\nallow = ["boost"]', "boosted_should, boosting"),
    ],
)
def test_a_wrong_choice_is_refused_with_the_right_ones(load, text, choices):
    with pytest.raises(SensebridgeError, match=f"Use one of: {choices}"):
        load(text)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('reranker = {api = "openai", url = "http://a"}', "Use one of: cohere, jina, tei"),
        ('reranker = {api = "tei", url = "https://me:key@a"}', "no credentials"),
        ('reranker = {api = "tei", url = "http://a", key = "abc"}', "unknown field `key`"),
        ('cross_encoders = {fr = "a/b"}', "fr: unknown language. Use zh or en"),
    ],
)
def test_a_faulty_model_setting_is_named(tmp_path, line, cause):
    (tmp_path / "a.toml").write_text(f'[[profiles]]\nindex = "a"\n{line}\n')
    with pytest.raises(SensebridgeError, match=cause):
        prepare_rerankers(load_settings(tmp_path / "a.toml", {}))


def test_a_models_folder_is_relative_to_the_file(tmp_path):
    (tmp_path / "a.toml").write_text(
        '[[profiles]]\nindex = "a"\ncross_encoders = {en = "./m", zh = "a/b"}'
    )
    [profile] = load_settings(tmp_path / "a.toml", {}).profiles
    assert profile.cross_encoders == {"en": str(tmp_path / "m"), "zh": "a/b"}
