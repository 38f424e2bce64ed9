"""A simulated patient for practising history taking. Usage: python patient.py cases/maria.json"""

import json
import os
import sys
from pathlib import Path
from textwrap import dedent


def build_prompt(case):
    symptoms = ", ".join(case["history"]["symptoms"])
    return dedent(f"""\
        You are {case["name"]}, a {case["age"]}-year-old {case["social"]["job"]}, talking to your doctor.
        For {case["history"]["duration"]} you have had {symptoms}.
        Answer in one short sentence, as JSON: {{"utterance": "..."}}""")


def run_consultation(case):
    from openai import OpenAI

    client = OpenAI()
    messages = [{"role": "system", "content": build_prompt(case)}]
    while question := input("Doctor: "):
        messages.append({"role": "user", "content": question})
        reply = client.chat.completions.create(
            model=os.environ["CLINIC_MODEL"],
            messages=messages,
            max_completion_tokens=100,
            response_format=json.loads(Path(__file__).with_name("reply.json").read_text()),
        ).choices[0].message.content
        messages.append({"role": "assistant", "content": reply})
        print(f"{case['name']}: {json.loads(reply)['utterance']}")


if __name__ == "__main__":
    run_consultation(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
