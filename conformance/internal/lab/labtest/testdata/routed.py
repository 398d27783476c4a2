"""Asks each model behind a router with the official openai and anthropic clients, all at once and then once more.

Its arguments are the router's URL, a file with its certificate, the key, and the models. It fails unless every answer
is whole. No stream asks for its usage.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai

url, certificate, key, *models = sys.argv[1:]
os.environ["SSL_CERT_FILE"] = certificate
first = openai.OpenAI(base_url=url + "/v1", api_key=key, max_retries=0, timeout=300)
second = anthropic.Anthropic(base_url=url, api_key=key, max_retries=0, timeout=300)
QUESTION = {"messages": [{"role": "user", "content": "What is the capital of France?"}], "max_tokens": 16}


def chat(model: str) -> str:
    answer = first.chat.completions.create(model=model, temperature=0, **QUESTION)
    return f"{answer.model}: {answer.choices[0].message.content}"


def chat_stream(model: str) -> str:
    chunks = list(first.chat.completions.create(model=model, temperature=0, stream=True, **QUESTION))
    assert not any(chunk.usage for chunk in chunks), "the client got a usage that it did not ask for"
    return f"{chunks[0].model}: " + "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


def message(model: str) -> str:
    answer = second.messages.create(model=model, extra_body={"temperature": 0}, **QUESTION)
    return f"{answer.model}: {answer.content[0].text}"


def message_stream(model: str) -> str:
    with second.messages.stream(model=model, extra_body={"temperature": 0}, **QUESTION) as stream:
        answer = stream.get_final_message()
    return f"{answer.model}: {answer.content[0].text}"


assert [model.id for model in first.models.list()] == models
assert [model.id for model in second.models.list()] == models
calls = [(call, model) for call in (chat, chat_stream, message, message_stream) for model in models]
for state in ("cold", "warm"):
    with ThreadPoolExecutor(len(calls)) as threads:
        answers = [threads.submit(call, model) for call, model in calls]
    for (call, model), answer in zip(calls, answers):
        print(state, call.__name__, answer.result())
        assert answer.result().startswith(model + ":") and "Paris" in answer.result()
