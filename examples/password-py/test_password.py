from password import is_strong


def test_accepts_a_strong_password():
    assert is_strong("Sunflower7")
