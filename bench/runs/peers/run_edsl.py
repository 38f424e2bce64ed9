"""Usage: run_edsl.py PROMPTS.json URL TRIALS CONCURRENCY."""
import json
import os
import sys

path, url, trials, concurrency = sys.argv[1:5]
os.environ.update(
    OPENAI_COMPATIBLE_BASE_URL=url,
    OPENAI_COMPATIBLE_API_KEY="none",
    EXPECTED_PARROT_URL=url.replace("http:", "https:"),
    EDSL_FETCH_TOKEN_PRICES="False",
    EDSL_MAX_CONCURRENT_TASKS=concurrency,
)

from edsl import Agent, Model, QuestionFreeText, Survey  # noqa: E402

prompts = json.load(open(path))
survey = Survey(
    [QuestionFreeText(question_name=f"q{at}", question_text=p["user"]) for at, p in enumerate(prompts)]
)
agent = Agent(instruction=prompts[0]["system"])
# Its own rate limiter is lifted, so that only the server sets the pace.
model = Model("bench", service_name="openai_compatible", rpm=10**8, tpm=10**12)
survey.by(agent).by(model).run(
    n=int(trials),
    max_concurrency=int(concurrency),
    cache=False,
    disable_remote_cache=True,
    disable_remote_inference=True,
    offload_execution=False,
    stop_on_exception=True,
    verbose=False,
)
