"""Tests train.py through its command line. SENTVAL names the sentval program."""
# mypy: allow-untyped-defs, allow-untyped-calls

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import torch
from safetensors.torch import save_file

import model_file
import pretrained
from reference import references

HERE = Path(__file__).parent
SENTVAL = os.environ.get("SENTVAL", "sentval")
THINGS = ["report", "plan", "budget", "design", "contract", "schedule", "letter", "estimate", "map", "list"]
PEOPLE = ["We", "They", "The managers", "Our lawyers", "The students", "My colleagues"]


class TrainingTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.output = self.folder / "house.sentval"
        # A house style that the built-in model knows nothing of.
        lines = [f"{who} [sent→forwarded] the {what} to the office." for who in PEOPLE for what in THINGS]
        lines += [f"{who} read the {what} in the office." for who in PEOPLE for what in THINGS]
        (self.folder / "marked.txt").write_text("\n".join(lines), encoding="utf-8")

    def command(self, *options):
        files = ["--marked", self.folder / "marked.txt", "--output", self.output]
        return [sys.executable, HERE / "train.py", "--sentval", SENTVAL, "--generated", "20", *files, *options]

    def findings(self, text, *options):
        command = [SENTVAL, "check", "--format", "json", "--text", text, *options]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["findings"]

    def base_model(self):
        """A BERT model with random weights and a vocabulary of letters."""
        folder, width, inner = self.folder / "base", 32, 48
        folder.mkdir()
        letters = list("abcdefghijklmnopqrstuvwxyz")
        pieces = ["[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters)]
        (folder / "vocab.txt").write_text("\n".join(pieces))
        (folder / "tokenizer_config.json").write_text("{}")
        sizes = {"hidden_size": width, "intermediate_size": inner, "num_attention_heads": 1, "num_hidden_layers": 2}
        (folder / "config.json").write_text(json.dumps({"model_type": "bert", "layer_norm_eps": 1e-12, **sizes}))
        torch.manual_seed(0)
        rows = {"word": len(pieces), "position": 512, "token_type": 2}
        weights = {f"embeddings.{name}_embeddings.weight": torch.randn(count, width) for name, count in rows.items()}
        shapes = {"widen": (inner, width), "narrow": (width, inner), "merged": (width,), "narrowed": (width,)}
        modules = {
            f"encoder.layer.{layer}.{part}": shapes.get(own, (width, width))
            for layer in range(2)
            for own, parts in pretrained.LAYER_NAMES.items()
            for part in parts
        }
        for name, shape in (modules | {"embeddings.LayerNorm": (width,)}).items():
            weights |= {f"{name}.weight": torch.randn(shape) / 4, f"{name}.bias": torch.zeros(shape[0])}
        save_file(weights, folder / "model.safetensors")
        return folder

    def test_the_reference_for_rust_is_current(self):
        lines = (HERE.parent / "crates/encoder/tests/pytorch.jsonl").read_text(encoding="utf-8").splitlines()
        for line, current in zip(lines, references(), strict=True):
            for name in ("wrong", "gates", "labels"):
                torch.testing.assert_close(json.loads(line)[name], current[name], atol=0.01, rtol=0)

    def test_tuning_teaches_the_built_in_model_to_doubt_a_word(self):
        text = "Our teachers sent the drawing to the office."
        self.assertEqual(self.findings(text, "--min-confidence", "0.1"), [])
        subprocess.run(self.command("--epochs", "20", "--rates", "2e-4", "0"), check=True)
        [finding] = self.findings(text, "--min-confidence", "0.1", "--model", self.output)
        self.assertEqual(text[finding["start"] : finding["end"]], "sent")
        self.assertEqual(self.findings("She have two cats.", "--model", self.output)[0]["fixes"][0], "has")

    def test_a_killed_run_from_another_base_resumes_to_the_same_model(self):
        command = self.command("--base", self.base_model(), "--layers", "1", "--inner", "16", "--epochs", "40")
        subprocess.run(command, check=True)
        whole = self.output.read_bytes()
        self.assertEqual(model_file.load(self.output)[0].shape.inner, 16)
        self.output.unlink()

        checkpoint = self.folder / "house.sentval.checkpoint"
        with subprocess.Popen([*command, "--checkpoint-seconds", "0"], stderr=subprocess.DEVNULL) as run:
            while not checkpoint.exists() and run.poll() is None:
                time.sleep(0.001)
            run.send_signal(signal.SIGKILL)
        self.assertFalse(self.output.exists())
        resumed = subprocess.run(command, check=True, stderr=subprocess.PIPE, text=True)
        self.assertIn("resuming", resumed.stderr)
        self.assertEqual(self.output.read_bytes(), whole)
        self.findings("Rust opens it too.", "--model", self.output)

    def test_bad_input_is_named_without_a_traceback(self):
        (self.folder / "marked.txt").write_text('{"text": "Hi.", "edits": []}\n{"text": "Hi."}\n')
        result = subprocess.run(self.command(), stderr=subprocess.PIPE, text=True, check=False)
        self.assertEqual(result.returncode, 2)
        self.assertRegex(result.stderr, r"^sentval: .*marked.txt:2: not a valid record: missing field `edits`.*\n$")
