"""Generated records that carry their ground truth. Items are the numbers from 1.

A seed fixes the model whatever the number of records, so one model can be sampled at many sizes.
"""

from itemsift.synthetic.generated import Generated, Node, Truth
from itemsift.synthetic.market import quest
from itemsift.synthetic.models import bayes_net, independent, planted
from itemsift.synthetic.scoring import recovery, recovery_class
from itemsift.synthetic.zipf import skewed

__all__ = [
    "Generated",
    "Node",
    "Truth",
    "bayes_net",
    "independent",
    "planted",
    "quest",
    "recovery",
    "recovery_class",
    "skewed",
]
