"""Usage: run_inspect.py PROMPTS.json URL TRIALS CONCURRENCY n|separate."""
import json
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser

path, url, trials, concurrency, mode = sys.argv[1:]
samples = [
    Sample(input=[ChatMessageSystem(content=p["system"]), ChatMessageUser(content=p["user"])])
    for p in json.load(open(path))
]
repeats = {"num_choices": int(trials)} if mode == "n" else {"epochs": int(trials)}
[log] = eval(
    Task(dataset=samples),
    model="openai-api/bench/bench",
    model_base_url=url,
    model_args={"api_key": "none"},
    max_connections=int(concurrency),
    display="none",
    log_realtime=False,
    score=False,
    **repeats,
)
sys.exit(log.status != "success")
