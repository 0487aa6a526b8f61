package io.powermon.agent.host.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostTest {
    @Test
    void linksAreFollowedWithinTheHostsRoot(@TempDir Path root) throws Exception {
        var tree = new HostTree(root).write("proc/1/root/nix/store/x/lib/libnvidia-ml.so.570", "");
        tree.link("proc/1/root/run/opengl-driver", "/nix/store/profile");
        tree.link("proc/1/root/nix/store/profile", "../../../../nix/store/x");
        tree.link("proc/1/root/nix/store/x/lib/libnvidia-ml.so.1", "libnvidia-ml.so.570");
        tree.link("proc/1/root/loop", "/loop");

        assertThat(tree.host().inRootFileSystem("run/opengl-driver/lib/libnvidia-ml.so.1"))
                .isEqualTo(root.resolve("proc/1/root/nix/store/x/lib/libnvidia-ml.so.570"));
        assertThatThrownBy(() -> tree.host().inRootFileSystem("loop/file")).hasMessageContaining("loop of links");
    }
}
