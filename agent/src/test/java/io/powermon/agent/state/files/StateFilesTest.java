package io.powermon.agent.state.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateFilesTest {
    @Test
    void aWriteThatFillsTheDiskGivesItsRoomBack(@TempDir Path folder) {
        assertThatThrownBy(() -> StateFiles.replace(folder.resolve("state.log"), out -> {
                    out.write(new byte[100]);
                    throw new IOException("No space left on device");
                }))
                .hasMessageContaining("No space");

        assertThat(folder.toFile().listFiles()).allMatch(file -> file.length() == 0);
    }
}
