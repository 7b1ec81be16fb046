"""Bag-of-words baselines, on the very splits that sentitree makes."""

import argparse
from statistics import mean, stdev

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from sentitree.data import MR, Custom


def examples(trees):
    return [" ".join(tree.words) for tree in trees], [tree.label for tree in trees]


def naive_bayes(splits):
    """With bigrams and binary counts. It has nothing to tune, so it trains on the dev part too."""
    features = CountVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), binary=True)
    model = make_pipeline(features, MultinomialNB()).fit(*examples(splits.train + splits.dev))
    return model.score(*examples(splits.test))


def tf_idf(splits):
    """The n-grams and the penalty are chosen on dev, and then it trains on the dev part too."""
    candidates = [
        make_pipeline(TfidfVectorizer(ngram_range=(1, n)), LogisticRegression(alpha=1 / strength))
        for n in (1, 2)
        for strength in (1, 10, 100)
    ]
    best = max(
        candidates, key=lambda m: m.fit(*examples(splits.train)).score(*examples(splits.dev))
    )
    return best.fit(*examples(splits.train + splits.dev)).score(*examples(splits.test))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("mr", "custom"))
    parser.add_argument("path")
    options = parser.parse_args()
    if options.corpus == "mr":
        scores = [naive_bayes(MR(path=options.path, fold=fold).source) for fold in range(10)]
    else:
        scores = [tf_idf(Custom(path=options.path, split_seed=seed).source) for seed in range(5)]
    print(f"{100 * mean(scores):.1f} ± {100 * stdev(scores):.1f}")


if __name__ == "__main__":
    main()
