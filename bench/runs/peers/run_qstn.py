"""Usage: run_qstn.py PROMPTS.json URL TRIALS CONCURRENCY."""
import json
import sys

from openai import AsyncOpenAI
from qstn.inference.survey_inference import batch_generation

path, url, trials, concurrency = sys.argv[1:5]
prompts = json.load(open(path)) * int(trials)
# Its survey functions wait for each item before the next. One batch is its quickest way.
batch_generation(
    AsyncOpenAI(base_url=url, api_key="none"),
    system_messages=[p["system"] for p in prompts],
    prompts=[p["user"] for p in prompts],
    client_model_name="bench",
    api_concurrency=int(concurrency),
    print_progress=False,
)
