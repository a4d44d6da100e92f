"""Training pairs a second: grasp-seq2seq beside the same model in PyTorch, on the same cores.

PyTorch loads a checkpoint of grasp-seq2seq, and must find the same validation loss before it is timed.
"""

import argparse
import csv
import gzip
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn

BATCH = 128
MARKS = "_^$"
Pair = tuple[str, str]
Encoded = tuple[Tensor, Tensor, Tensor]


class Model(nn.Module):
    def __init__(self, checkpoint: Path, is_packed: bool) -> None:
        super().__init__()
        with safe_open(checkpoint, "pt") as file:
            self.codec = json.loads(file.metadata()["grasp-seq2seq"])["design"]["codec"]
            weights = {name: file.get_tensor(name) for name in file.keys()}
        self.is_packed = is_packed
        self.embedding = nn.Embedding.from_pretrained(weights["embedding"], freeze=False)
        self.encoder, self.decoder = (load_lstm(weights, name) for name in ("encoder", "decoder"))
        self.dense = nn.Linear(*weights["dense.weight"].shape)
        self.dense.load_state_dict({"weight": weights["dense.weight"].T, "bias": weights["dense.bias"][0]})

    def encode(self, pairs: list[Pair]) -> Encoded:
        reads, writes, limits = self.codec["reads"], MARKS + self.codec["writes"], self.codec["limits"]
        questions = [question.ljust(limits["question"], reads[0]) for question, _ in pairs]
        answers = [f"^{answer}$".ljust(limits["answer"] + 2, "_") for _, answer in pairs]
        return (
            torch.tensor([[reads.index(letter) for letter in text] for text in questions]),
            torch.tensor([len(question) for question, _ in pairs]),
            torch.tensor([[writes.index(letter) for letter in text] for text in answers]),
        )

    def forward(self, questions: Tensor, lengths: Tensor, answers: Tensor) -> Tensor:
        embedded = self.embedding(questions)
        if self.is_packed:
            packed = nn.utils.rnn.pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
            state = self.encoder(packed)[1][0][0]
        else:
            # Padded input takes oneDNN's fused kernel. The state at the last character has seen no padding.
            state = self.encoder(embedded)[0][torch.arange(len(lengths)), lengths - 1]
        logits = self.dense(self.decoder(state[:, None].repeat(1, answers.shape[1], 1))[0])
        return nn.functional.cross_entropy(logits.flatten(0, 1), answers.flatten())


def load_lstm(weights: dict[str, Tensor], name: str) -> nn.LSTM:
    inputs, recurrent, bias = (weights[f"{name}.{part}"] for part in ("input", "recurrent", "bias"))
    lstm = nn.LSTM(len(inputs), len(recurrent), batch_first=True)
    lstm.load_state_dict(
        {"weight_ih_l0": inputs.T, "weight_hh_l0": recurrent.T, "bias_ih_l0": bias[0], "bias_hh_l0": 0 * bias[0]}
    )
    return lstm


def read_pairs(path: Path) -> list[Pair]:
    raw = path.read_bytes()
    lines = (gzip.decompress(raw) if path.suffix == ".gz" else raw).decode().replace(" ", "").split()
    return [pair for pair in zip(lines[::2], lines[1::2]) if len(pair[0]) <= 30 and len(pair[1]) <= 10]


def torch_rate(model: Model, pairs: list[Pair]) -> float:
    data, adam = model.encode(pairs), torch.optim.Adam(model.parameters(), eps=1e-7, fused=True)

    def step(batch: Tensor) -> None:
        adam.zero_grad()
        model(*(part[batch] for part in data)).backward()
        adam.step()

    batches = torch.randperm(len(pairs)).split(BATCH)
    for batch in batches[:3]:  # oneDNN compiles its kernels on first use.
        step(batch)
    start = time.perf_counter()
    for batch in batches:
        step(batch)
    return len(pairs) / (time.perf_counter() - start)


def one_round(program: Path, pairs: list[Pair], encoder: int, threads: int) -> dict[str, float]:
    validation, training = pairs[:BATCH], pairs[BATCH:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, part in (("training", training), ("validation", validation)):
            (folder / file).write_text("".join(f"{question}\n{answer}\n" for question, answer in part))
        options = f"train training --validation validation --out . --epochs 1 --encoder {encoder} --threads {threads}"
        subprocess.run([program.resolve(), *options.split()], cwd=folder, check=True, capture_output=True)
        (epoch,) = csv.DictReader((folder / "history.csv").read_text().splitlines())
        rates = {"grasp-seq2seq": len(training) / float(epoch["seconds"])}
        for label, is_packed in (("PyTorch, padded", False), ("PyTorch, packed", True)):
            model = Model(folder / "best.safetensors", is_packed)
            loss = model(*model.encode(validation)).item()
            if abs(loss - float(epoch["validation_loss"])) > 1e-5:
                raise SystemExit(f"The models differ: {label} has loss {loss}, not {epoch['validation_loss']}.")
            rates[label] = torch_rate(model, training)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="a release build of grasp-seq2seq")
    parser.add_argument("file", type=Path, help="questions and answers on alternate lines")
    parser.add_argument("--pairs", type=int, default=10_240)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    pairs = random.Random(1).sample(read_pairs(options.file), options.pairs + BATCH)
    print(f"PyTorch {torch.__version__}, {options.threads} threads. Pairs a second: median (lowest to highest).")
    for encoder in (128, 256):
        rounds = [one_round(options.program, pairs, encoder, options.threads) for _ in range(options.rounds)]
        for label in rounds[0]:
            rates = [rates[label] for rates in rounds]
            print(f"encoder {encoder}  {label:16} {statistics.median(rates):6.0f} ({min(rates):.0f} to {max(rates):.0f})")


if __name__ == "__main__":
    main()
