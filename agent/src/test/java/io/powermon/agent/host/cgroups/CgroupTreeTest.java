package io.powermon.agent.host.cgroups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.HostTree;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CgroupTreeTest {
    private static final String UID = "0f4c7c1e-52a3-4d1b-9a57-6f0d3c1b2a90";
    private static final String STATIC_POD = "7a1b9c3d5e7f90a1b2c3d4e5f6071829";

    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource({
        "cpuacct, kubepods, burstable/pod%s, pod%s",
        "'cpu,cpuacct', kubepods.slice, kubepods-besteffort.slice/kubepods-besteffort-pod%s.slice, kubepods-pod%s.slice",
        "., kubepods, besteffort/pod%s, pod%s",
        "., kubepods.slice, kubepods-burstable.slice/kubepods-burstable-pod%s.slice, kubepods-pod%s.slice",
        "., kubelet.slice/kubelet-kubepods.slice, kubelet-kubepods-burstable.slice/kubelet-kubepods-burstable-pod%s.slice, kubelet-kubepods-pod%s.slice"
    })
    void everyLayoutReadsTheSame(String mount, String allPods, String pod, String guaranteed) throws SourceFault {
        var tree = new HostTree(root);
        boolean unified = mount.equals(".");
        if (unified) {
            tree.write("sys/fs/cgroup/cgroup.controllers", "cpu memory");
        }
        String podFolder = allPods + "/" + pod.formatted(allPods.endsWith(".slice") ? UID.replace('-', '_') : UID);
        Map.of(
                        "",
                        90,
                        allPods,
                        50,
                        podFolder,
                        30,
                        podFolder + "/container",
                        29,
                        allPods + "/" + guaranteed.formatted(STATIC_POD),
                        7,
                        "system.slice",
                        40)
                .forEach((cgroup, micros) -> tree.write(
                        "sys/fs/cgroup/" + mount + "/" + cgroup + (unified ? "/cpu.stat" : "/cpuacct.usage"),
                        unified ? "usage_usec " + micros + "\nuser_usec 1\nsystem_usec 2" : micros * 1000));

        assertThat(new CgroupTree(tree.host()).read())
                .isEqualTo(new CpuUsage(90_000, 50_000, Map.of(UID, 30_000L, STATIC_POD, 7_000L)));
    }

    @Test
    void anOldKernelsTotalComesFromProcAndAnEarlierDriversTreeIsPassedOver() throws SourceFault {
        var tree = new HostTree(root)
                .write("sys/fs/cgroup/cgroup.controllers", "cpu")
                .write("sys/fs/cgroup/kubepods/cpu.stat", "usage_usec 999")
                .write("sys/fs/cgroup/kubepods.slice/cpu.stat", "usage_usec 5")
                .write("sys/fs/cgroup/kubepods.slice/kubepods-pod" + STATIC_POD + ".slice/cpu.stat", "usage_usec 4")
                .write("proc/stat", "cpu  100 20 30 9000 800 4 6 70 0 0");

        assertThat(new CgroupTree(tree.host()).read())
                .isEqualTo(new CpuUsage(1_600_000_000, 5000, Map.of(STATIC_POD, 4000L)));
    }

    @Test
    void aNodeWithoutPodCgroupsSaysWhatItLacks() {
        assertThatThrownBy(new CgroupTree(new Host(root))::read).hasMessageContaining("no kubepods cgroup");
    }

    @Test
    void namesComeFromTheLogFolders() throws SourceFault {
        var tree = new HostTree(root)
                .write("var/log/pods/lab_train.v2-x7_" + UID + "/main/0.log", "")
                .write("var/log/pods/lost+found", "");

        assertThat(PodName.allOn(tree.host())).isEqualTo(Map.of(UID, new PodName("lab", "train.v2-x7")));
    }

    @ParameterizedTest
    @CsvSource({
        "0x030000, 0x1a03, false",
        "0x020000, 0x10de, false",
        "0x030000, 0x10de, true",
        "0x030200, 0x10de, true",
        "0x120000, 0x1002, true"
    })
    void theBmcsDisplayIsNoGpu(String kind, String vendor, boolean gpu) {
        var tree = new HostTree(root)
                .write("sys/bus/pci/devices/0000:3b:00.0/class", kind)
                .write("sys/bus/pci/devices/0000:3b:00.0/vendor", vendor);

        assertThat(Machine.of(tree.host()).gpus()).isEqualTo(gpu);
    }

    @ParameterizedTest
    @ValueSource(longs = {9_223_372_036_854_000L, 9_999_999_999_999_000L, 12_000_000_000_000_000L})
    void longCountersKeepEveryDigit(long micros) throws SourceFault {
        var tree = new HostTree(root)
                .write("sys/fs/cgroup/cgroup.controllers", "cpu")
                .write("sys/fs/cgroup/kubepods/cpu.stat", "usage_usec 1")
                .write("sys/fs/cgroup/cpu.stat", "usage_usec " + micros);
        var cgroups = new CgroupTree(tree.host());
        long before = cgroups.read().nodeNanos();
        tree.write("sys/fs/cgroup/cpu.stat", "usage_usec " + (micros + 5000));

        assertThat(cgroups.read().nodeNanos() - before).isEqualTo(5_000_000);
    }

    @ParameterizedTest
    @CsvSource({"system.slice/containerd.service/, cri-containerd", "system.slice/, cri-containerd", "'', crio"})
    void containersOutsideTheirPodsCgroupCountForItEvenAfterTheyEnd(String parent, String runtime) throws Exception {
        String mount = "sys/fs/cgroup/cpuacct/";
        String slice = "kubepods-besteffort-pod" + UID.replace('-', '_') + ".slice";
        String container = mount + parent + slice + ":" + runtime + ":";
        var tree = new HostTree(root)
                .write(mount + "cpuacct.usage", 9000)
                .write(mount + "kubepods.slice/cpuacct.usage", 0)
                .write(mount + "kubepods.slice/kubepods-besteffort.slice/" + slice + "/cpuacct.usage", 0)
                .write(container + "aa/cpuacct.usage", 5000);
        var cgroups = new CgroupTree(tree.host());
        cgroups.read();

        tree.write(container + "aa/cpuacct.usage", 5300).write(container + "bb/cpuacct.usage", 40);
        assertThat(cgroups.read()).isEqualTo(new CpuUsage(9000, 340, Map.of(UID, 340L)));

        Files.delete(root.resolve(container + "aa/cpuacct.usage"));
        Files.delete(root.resolve(container + "aa"));
        tree.write(container + "bb/cpuacct.usage", "unreadable");
        cgroups.read();
        tree.write(container + "bb/cpuacct.usage", 100);
        assertThat(cgroups.read()).isEqualTo(new CpuUsage(9000, 400, Map.of(UID, 400L)));
    }
}
