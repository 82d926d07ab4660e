from tables.writing import rollbacks


def keep_notes_in(monkeypatch, folder):
    """This process acts as a machine that has just started, with its commit notes in `folder`."""
    monkeypatch.setattr(rollbacks, "NOTES_FOLDER", folder)
    monkeypatch.setattr(rollbacks, "_this_thread", rollbacks._ThisThread())
