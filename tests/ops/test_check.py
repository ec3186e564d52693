import json

from tests.ops.support import article


def test_a_new_deployment_passes_and_nothing_is_created(site):
    result = site.command("check")
    assert result.exit_code == 0
    assert f"the daemon will create {site.names.articles}" in result.stdout
    assert site.topics() == set()


def test_unmapped_fields_fail_with_the_setting_that_mends_them(site):
    site.create(site.names.articles)
    record = json.dumps({"headline": "Ferry fire", "body": "A ferry burns.", "source": "Post"})
    site.produce(site.names.articles, [article(0)] * 300 + [record.encode()] * 200)

    result = site.command("check")
    assert result.exit_code == 1
    assert "200 of the last 200" in result.stdout
    assert "input.fields.title: headline" in result.stdout

    site.configure(input={"fields": {"title": "headline"}})
    result = site.command("check")
    assert result.exit_code == 0
    assert "lack a body: set input.fields.text" in result.stdout

    site.configure(input={"fields": {"title": "headline", "text": "body"}})
    assert {line.split()[0] for line in site.command("check").stdout.splitlines()} == {"ok"}


def test_every_fault_is_reported_in_one_run(site):
    site.create(site.names.events, config={"cleanup.policy": "compact"})
    site.create(site.names.analysed, partitions=2)
    site.create(site.names.topics, config={"cleanup.policy": "compact"})
    (site.folder / "model").write_text("not a model")
    site.configure(
        tagger={"model": str(site.folder / "model")}, encoder={"model": str(site.folder)}
    )

    result = site.command("check")

    failed = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("FAIL")]
    assert (result.exit_code, failed) == (1, ["model", "encoder", "topics", "topics"])


def test_reused_ids_are_a_warning_and_edits_are_not(site):
    def check(*titles):
        records = [{"id": "1.89E+18", "title": title} for title in titles]
        site.produce(site.names.articles, [json.dumps(record).encode() for record in records])
        return site.command("check").stdout

    site.create(site.names.articles)
    assert "share ids" not in check("Ferry fire off Averne", "Two hurt in Averne ferry fire")
    assert "share ids, such as '1.89E+18'" in check("Council passes budget")
