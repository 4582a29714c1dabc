"""The method: the three routes by which an ontology enters the score of two texts.

The tagger finds a text's mentions, and each token of a mention gets its concept's H-id (`hids`; `windows`
does this for whole texts). From there:

1. Enrichment (`enrichment`) mixes each token's embedding with its concept's, and so changes the text vector.
   It alone has learnt weights, and here torch takes over: see `HiernumModel.enrich` in `modeling`.
2. The channel (`channel`) puts a concept vector beside the text vector, so that a plain dot product sees the
   ontology.
3. The correction (`correction`) matches the two texts' concepts, and raises or lowers the score by how alike
   they are. It needs both texts, so it is in no vector.

`scoring` has the formula that combines them, and `settings` their switches and weights. `fixed_tables`
computes from the ontology the arrays that the first two use. Nothing in this package imports torch.

To add a route:

1. Write its module here. What it needs of each text goes into `scoring.Encoded`, which `encoding.pipeline`
   fills.
2. Give it a weight in `settings.Routes`. Stored folders that lack the field take its default, so make that 0.
   Switch it off in the named settings "off" and "paper", and in `Trainer._test_base`.
3. In `scoring`, add its similarity to `Similarities`, `paired`, `crossed` and `score_matrix`, and its term to
   `_formula` and `_total`. `encoding.explanation` names its share.
4. If it changes no text vector, list its settings in `_UNUSED_ROUTES` of the torch back end, or every model's
   fingerprint changes. If it changes `encode`, add it to `HiernumModel.forward` and `encoding.fingerprint`.
5. For training to fit its weight, see `training.validation`.
"""
