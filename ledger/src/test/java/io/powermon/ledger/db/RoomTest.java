package io.powermon.ledger.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.ReleasedLedger;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** An upgrade on a volume that is too small. */
class RoomTest extends LedgerFixture {
    @Test
    void itSaysHowMuchItNeedsAndChangesNothingUntilThereIsRoom() throws Exception {
        ReleasedLedger.SECOND.copySqliteTo(folder);
        Path file = folder.resolve("ledger.db");
        byte[] before = Files.readAllBytes(file);
        try (var sparse = new RandomAccessFile(file.toFile(), "rw")) {
            // SQLite goes by the length in its header, and the holes take no room.
            long megabytes = Files.getFileStore(folder).getTotalSpace() / 1_000_000;
            sparse.setLength(megabytes * 1_000_000);

            assertThatThrownBy(ledger.database::snapshot)
                    .hasMessageStartingWith(
                            "the ledger is unchanged, because its upgrade needs about %d MB", 2 * megabytes + 1)
                    .hasMessageContaining("the volume has");

            sparse.setLength(before.length);
        }
        assertThat(file).hasBinaryContent(before);
        assertThat(folder.resolve("ledger.db-wal")).isEmptyFile();

        assertThat(ledger.report(ALL_TIME).joules()).isPositive();
    }
}
