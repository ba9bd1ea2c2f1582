"""pak_set_metadata."""

from harness import App, scenario, tracing

AWKWARD = {"grid": "R2B6", 'a b:c,"d"\n#e=%': '=1+1; \\ "x"\r\n# state=finished\t<ü> ', "": ""}


def setting(pairs, place):
    words = [word for pair in pairs for word in pair]
    return App(scenario("model", "metadata", *words), 1, {"COMPONENT": place})


def test_metadata_is_in_all_three_places(launcher, mode):
    job = launcher.run([setting([("grid", "old"), *AWKWARD.items()], "air 0 1"),
                        setting([("grid", "first")], "sea 0 2"),
                        setting([("grid", "second"), ("bytes", b"a\xff")], "sea 1 2")],
                       env=tracing(mode))
    run = launcher.run_dir()
    assert [trace.metadata for trace in run.traces().values()] == [
        AWKWARD, {"grid": "first"}, {"grid": "second", "bytes": "a\ufffd"}]
    assert run.metadata()["metadata"] == AWKWARD
    assert {name: each.metadata for name, each in run.report().components.items()} == {
        "air": AWKWARD, "sea": {"grid": "first", "bytes": "a\ufffd"}}
    assert job.stderr == ""


def test_limits_lose_nothing_that_was_set(launcher):
    job = launcher.run(scenario("model", "metadata_limits"), env=tracing())
    expected = {"calendar": "martian", **{f"key{i}": "" for i in range(256) if i},
                "key1": "%" * 4096}
    run = launcher.run_dir()
    assert run.trace().metadata == run.metadata()["metadata"] == expected
    assert "martian" in job.messages[0]


def test_keys_that_differ_only_in_invalid_bytes_stay_apart_in_json(launcher):
    launcher.run([setting([(b"gr\xf6n", "1"), (b"gr\xfcn", "2")], "air 0 1")], env=tracing())
    run = launcher.run_dir()
    for found in run.metadata()["metadata"], run.report().component.metadata:
        assert sorted(found) == ["gr\ufffdn", "gr\ufffdn (2)"]
        assert sorted(found.values()) == ["1", "2"]
