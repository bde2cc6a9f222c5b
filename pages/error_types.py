import streamlit as st

from indecision_app.web import options, shell, state, text

row = shell.title_row("Limit each kind of error", quiet=True)
subject = shell.needed_subject()
now = state.scenario()
shell.two_classes_needed(subject)

with row:
    kinds = {"beta": "False alarms, misses", "gamma": "False alarms, reviews", "usual": "PPV, NPV…"}
    state.choice("What to limit", "second", kinds)
    with st.popover("Options"):
        if now.second != "usual":
            meanings = {"per_class": "Each true class", "paper": "All decisions (the paper's)"}
            state.choice("Count the errors out of", "rates", meanings, label_visibility="visible")
        if now.rates == "per_class" or now.second == "usual":
            options.promise(subject)
        if now.second != "gamma":
            options.cap()
        options.groups(subject)
        options.population(subject)
with st.container():
    if now.second == "usual":
        options.usual_limits()

shell.answer()

text.method(r"""
This is the Neyman–Pearson test with abstention. Decide positive above an upper threshold and negative below a lower
one, each as far in as its own error allows:

$$P(\text{decide } 1 \mid Y = 0) \le \alpha, \qquad P(\text{decide } 0 \mid Y = 1) \le \beta.$$

The paper divides by the decided cases instead: $P(Y = 0, \text{decide } 1) / (1 - \gamma) \le \alpha$.

If the thresholds cross, **no abstention is needed**. If so much is reviewed that nobody is left to call negative,
misses are zero only because the rule never says “negative”. If no rule that decides anything meets both limits,
they are **unreachable**.

On data each threshold is an order statistic of its own class, chosen by an exact binomial bound, and with two limits
each gets $\sqrt{\text{confidence}}$. The paper's rates carry no such promise.

Sensitivity is $1 - \beta$ and specificity $1 - \alpha$. PPV and NPV are the shares right among the cases decided
positive and negative; each is promised by walking its own threshold from strict to lax. A side that nothing limits, or
whose limit cannot be promised, goes to review.
""")
