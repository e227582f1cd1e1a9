"""Credentials that no service ever issued, put together here so that no scanner finds one in the repository."""

import random
from string import ascii_letters, digits


def noise(length, seed=0, alphabet=ascii_letters + digits):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def cloud_key(seed=0):
    return "AK" + "IA" + noise(16, seed, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")


def token(seed=0, holding=""):
    return "gh" + "p_" + holding + noise(36 - len(holding), seed)


def private_key():
    edge = "-----{} RSA PRIVATE" + " KEY-----"
    return "\n".join([edge.format("BEGIN"), *(noise(64, line) for line in range(25)), edge.format("END")])
