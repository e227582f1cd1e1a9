"""How well a rejected claim is recognised in other words: python -m benchmarks.rejections"""

import csv
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from app.conflicts.detector.claims import claims_in
from app.conflicts.detector.inference import AdaptedModel
from app.conflicts.detector.shortlist import statements
from app.conflicts.rewording import restated
from benchmarks.conflicts import DefaultJudge

SET = Path(__file__).with_name("sets") / "rejections.tsv"


def main() -> None:
    with SET.open(encoding="utf-8") as file, closing(AdaptedModel()) as model:
        embedding = DefaultJudge(model).embedding()

        def entailments(pairs: Sequence[tuple[str, str]]) -> list[float]:
            return [model.odds(*pair)[1] for pair in pairs]

        held, filed = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for row in csv.DictReader(file, delimiter="\t"):
            split, claimed = row.pop("split"), statements(claims_in(row.pop("rejected")))
            for column, text in row.items():
                kind, said = column.removesuffix(" again"), list(statements(claims_in(text)).values())
                is_held = restated(list(claimed.values()), said, entailments, embedding) == claimed.keys()
                filed[split, kind] += 1
                held[split, kind] += is_held
                if is_held != (kind == "reworded"):
                    print("Wrongly held:" if is_held else "Missed:", text)
    for (split, kind), count in filed.items():
        print(f"{split:8}{kind:18}{held[split, kind]} of {count} held")


if __name__ == "__main__":
    main()
