import numpy as np
from sklearn.ensemble import RandomForestRegressor

from kpipe.scienceie.ranking.forests import Forest


def test_a_forest_as_arrays_predicts_what_scikit_learn_does():
    features = np.random.default_rng(0).normal(size=(300, 5)).astype(np.float32)
    model = RandomForestRegressor(oob_score=True, random_state=0)
    forest, unseen = Forest.fit(model, features, features[:, :2] ** 2, np.ones(300))
    np.testing.assert_allclose(forest.predict(features + 0.1), model.predict(features + 0.1), atol=1e-5)
    np.testing.assert_allclose(unseen, model.oob_prediction_, atol=1e-5)
