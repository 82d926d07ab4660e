from ledger.commit_notes import CommitNote, CommitNotes

FIRST = CommitNote(0, "table:" + "a" * 64, 7, b"1" * 32)
SECOND = CommitNote(2, "casino", 9, bytes(32))


def test_each_writer_keeps_a_note_that_the_others_read(tmp_path):
    silent, one, other = (CommitNotes(tmp_path) for _ in range(3))
    one.write(FIRST)
    other.write(SECOND)
    assert silent.read() == [FIRST, SECOND]


def test_a_note_outlives_its_writer_until_the_next_one_replaces_it(tmp_path):
    CommitNotes(tmp_path).write(FIRST)
    successor = CommitNotes(tmp_path)
    assert successor.read() == [FIRST]
    successor.write(SECOND)
    assert successor.read() == [SECOND]


def test_threads_that_commit_in_turn_share_one_slot(tmp_path):
    one, other = CommitNotes(tmp_path), CommitNotes(tmp_path)
    one.write(FIRST)
    one.release_slot()
    other.write(SECOND)
    assert one.read() == [SECOND]


def test_a_half_written_note_is_left_out(tmp_path):
    one, other = CommitNotes(tmp_path), CommitNotes(tmp_path)
    one.write(FIRST)
    other.write(SECOND)
    with (tmp_path / "notes").open("r+b") as file:
        file.seek(20)
        file.write(b"torn")
    assert other.read() == [SECOND]
