from lab.oracle.trial import hold


def test_no_rate_is_wrong_and_few_are_unknown():
    trial = hold("python", 300)
    assert trial.passed, str(trial)
