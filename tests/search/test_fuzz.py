from tests.support.fuzz import fuzz_once, searchers


async def test_damaged_requests_never_crash_the_flow():
    targets = searchers()
    reasons = {await fuzz_once(targets, seed) for seed in range(3000)}
    assert {None, "unreadable_request", "no_text_query"} <= reasons
