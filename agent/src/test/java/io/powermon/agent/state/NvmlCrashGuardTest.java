package io.powermon.agent.state;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.agent.source.FakeClock;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NvmlCrashGuardTest {
    private final FakeClock clock = new FakeClock();

    @TempDir
    Path folder;

    private NvmlCrashGuard agent(String bootId) {
        return new NvmlCrashGuard(folder, "n1", bootId, clock);
    }

    @Test
    void eachCrashDoublesThePauseWhichARestartNeitherEndsNorLengthens() throws SourceFault {
        agent("boot").enter();
        assertThatThrownBy(agent("boot")::enter).hasMessageContaining("10 minutes");
        clock.advance(599);
        NvmlCrashGuard restarted = agent("boot");
        assertThatThrownBy(restarted::enter).hasMessageContaining("10 minutes");

        clock.advance(1);
        restarted.enter();

        assertThatThrownBy(agent("boot")::enter).hasMessageContaining("20 minutes");
        assertThatCode(agent("after a reboot")::enter).doesNotThrowAnyException();
    }

    @Test
    void aFinishedSessionAndAStopDuringOneAreNoCrash() throws SourceFault {
        NvmlCrashGuard first = agent("boot");
        first.enter();
        first.leave();
        NvmlCrashGuard second = agent("boot");
        second.enter();
        second.exit();

        assertThatCode(agent("boot")::enter).doesNotThrowAnyException();
    }
}
