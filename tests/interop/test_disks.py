"""A real full disk, a read-only one, and another user's rights. They need root."""

from scripts.proof import disks


def test_where_nothing_can_be_written_recall_works_and_a_write_is_refused(tmp_path):
    outcome = disks.run(tmp_path, 1, 3, [disks.full_disk, disks.read_only_disk, disks.read_only_folder])
    assert outcome.faults == []
    for hindrance in ("full disk", "read only disk", "read only folder"):
        assert outcome.figures[f"{hindrance}: jobs refused"] >= 5
