"""Tell overfitting from underfitting by a model's training, validation and test accuracy."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Exact,
    Figure,
    Given,
    Mistake,
    Num,
    Number,
    Rng,
    Template,
    compare,
    drawing,
    exact,
    require,
)

Story = Literal["plain", "plants"]
# By whether the model overfits, and whether it underfits.
DIAGNOSES = {
    (True, False): "overfitting",
    (False, True): "underfitting",
    (True, True): "both",
    (False, False): "good fit",
}


class Accuracies(Given):
    train: Num
    validation: Num
    test: Num
    max_gap: Num = exact(5)
    min_train: Num = exact(80)
    story: Story = "plain"

    def check(self) -> None:
        for name in ("train", "validation", "test", "max_gap", "min_train"):
            require(0 <= getattr(self, name) <= 100, f"'{name}' is a percentage, so it must be from 0 to 100")


fit = Template(
    "fit-diagnosis",
    "Overfitting and underfitting",
    Accuracies,
    """
    A classifier has these accuracies, in percent.
    << table([(train, validation, test)], ("Training", "Validation", "Test")) >>
    A gap is the training accuracy minus the other accuracy, in percentage points.
    """,
    closing="Choose and tune a model by its validation accuracy. Keep the test set for the final report. << bars >>",
    symbols={"train": r"\text{training}", "validation": r"\text{validation}", "test": r"\text{test}"},
)
fit.stories({"plants": "A team builds an app that names the species of a plant from a photograph."})
fit.passage(
    "limits",
    """A *good fit* has a training accuracy of at least << min_train >> and a validation gap of at most << max_gap >>.
    A model that misses a limit is *overfitting*, *underfitting* or *both*.""",
    about=["diagnosis"],
)


HELD_OUT_GAP = Mistake("held_out_gap", "taking the gap between the validation and test accuracies")
REVERSED = Mistake("reversed_sign", "subtracting the training accuracy from the other one", guarded=False)
validation_gap = fit.formula(
    "validation_gap = train - validation",
    "The validation gap, in percentage points (without a % sign)",
    Number(-100, 100),
    symbol=r"\text{training} - \text{validation}",
    note="The gap shows how much of the training accuracy does not carry over to new examples.",
    points=2,
)
test_gap = fit.formula(
    "test_gap = train - test",
    "The test gap, in percentage points (without a % sign)",
    Number(-100, 100),
    symbol=r"\text{training} - \text{test}",
    note="The test set played no part in choosing the model, so it gives an independent check.",
    points=2,
)
for gap, other in ((validation_gap, "validation"), (test_gap, "test")):
    gap.wrong_formula(HELD_OUT_GAP, "validation - test")
    gap.wrong_formula(REVERSED, f"{other} - train")


@fit.form
def overfits(validation_gap: Exact, max_gap: Exact) -> bool:
    return compare(validation_gap, max_gap) > 0


@fit.form
def underfits(train: Exact, min_train: Exact) -> bool:
    return compare(train, min_train) < 0


@fit.part(
    "The diagnosis",
    Choice(tuple(DIAGNOSES.values())),
    note={
        overfits: """The validation gap, << validation_gap >>, is more than << max_gap >>. The model has learnt details
        of the training set that do not hold elsewhere, so it overfits.""",
        ~overfits: "The validation gap, << validation_gap >>, is not more than << max_gap >>.",
        underfits: """The training accuracy, << train >>, is below << min_train >>. The model misses the pattern even in
        the examples that it has seen, so it underfits.""",
        ~underfits: "The training accuracy, << train >>, is not below << min_train >>.",
    },
    hint="Test the two conditions separately: the validation gap, and then the training accuracy.",
)
def diagnosis(train: Exact, validation_gap: Exact, min_train: Exact, max_gap: Exact) -> str:
    return DIAGNOSES[compare(validation_gap, max_gap) > 0, compare(train, min_train) < 0]


@diagnosis.mistake("taking a high training accuracy to mean a good fit", when=~underfits)
def trusts_training() -> str:
    return "good fit"


@diagnosis.mistake("taking a small gap to mean a good fit", when=underfits)
def trusts_the_gap(validation_gap: Exact, max_gap: Exact) -> str:
    return "both" if validation_gap > max_gap else "good fit"


@fit.exhibit
def bars(train: Exact, validation: Exact, test: Exact) -> Figure:
    return drawing.bar_chart(
        ["training", "validation", "test"],
        [train, validation, test],
        "The accuracy on each set.",
        x_label="accuracy (%)",
        x_range=(0, 100),
    )


@fit.meaning(
    "What should be tried next?",
    {
        "restrain": "More training data, or stronger regularisation.",
        "enlarge": "A larger model of the same kind, or longer training.",
        "rethink": "Better features or another kind of model, since changing its size would make one problem worse.",
        "keep": "No change is needed.",
    },
    hint="Which limit does the model miss, if any?",
    note="""More data and regularisation narrow the gap, but do not raise the training accuracy. A larger model
    raises the training accuracy, but tends to widen the gap. If both limits are missed, neither remedy is enough
    alone.""",
)
def remedy(diagnosis: str) -> str:
    return {"overfitting": "restrain", "underfitting": "enlarge", "both": "rethink", "good fit": "keep"}[diagnosis]


@fit.draw
def draw(
    rng: Rng,
    max_gap: Annotated[int, Field(ge=3, le=10)] = 5,
    min_train: Annotated[int, Field(ge=70, le=90)] = 80,
    story: Story = "plants",
) -> Accuracies:
    # Each limit is passed or missed with an even chance, and never narrowly.
    train = min_train + (rng.decimal(1, 99 - min_train) if rng.chance() else -rng.decimal(1, 12))
    gap = max_gap + (rng.decimal(1, 10) if rng.chance() else -rng.decimal(0.5, max_gap - 0.5))
    drift = rng.choice([tenths for tenths in range(-15, 26) if tenths and tenths + 10 * gap > 0])
    validation = train - gap
    test = validation - exact(drift) / 10
    return Accuracies(train=train, validation=validation, test=test, max_gap=max_gap, min_train=min_train, story=story)
