package io.powermon.agent.host.kubelet;

import io.powermon.agent.host.cgroups.PodName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Lists the devices that pods hold, from device plugins and from DRA. Field numbers are those of the kubelet's {@code api.proto}. */
public final class PodResources {
    /** Bounds the heap that a reply can take. 64 GPUs in 100 time slices each make 6,400. */
    static final int MAX_ALLOCATIONS = 10_000;

    private PodResources() {}

    public static Set<Allocation> list(Path socket, Duration timeout) throws IOException {
        return parse(GrpcCall.withEmptyRequest(socket, "/v1.PodResourcesLister/List", timeout));
    }

    /** A set, since several containers of a pod can hold one device. */
    static Set<Allocation> parse(ByteBuffer reply) throws IOException {
        Set<Allocation> allocations = new HashSet<>();
        for (var fields = new ProtobufFields(reply); fields.next(); ) {
            if (fields.is(1)) {
                addPod(fields.message(), allocations);
            }
        }
        return allocations;
    }

    private record Device(String allocator, String name) {}

    private static void addPod(ProtobufFields pod, Set<Allocation> allocations) throws IOException {
        String name = "";
        String namespace = "";
        List<Device> devices = new ArrayList<>();
        while (pod.next()) {
            name = pod.is(1) ? pod.text() : name;
            namespace = pod.is(2) ? pod.text() : namespace;
            if (pod.is(3)) {
                addContainer(pod.message(), devices);
            }
        }
        for (Device device : devices) {
            add(new Allocation(new PodName(namespace, name), device.allocator, device.name), allocations);
        }
    }

    private static void addContainer(ProtobufFields container, List<Device> devices) throws IOException {
        while (container.next()) {
            if (container.is(2)) {
                addNamed(container.message(), 1, 2, devices);
            } else if (container.is(5)) {
                for (ProtobufFields claim = container.message(); claim.next(); ) {
                    if (claim.is(4)) {
                        addNamed(claim.message(), 2, 4, devices);
                    }
                }
            }
        }
    }

    private static void addNamed(ProtobufFields fields, int allocatorField, int nameField, List<Device> devices)
            throws IOException {
        String allocator = "";
        List<String> names = new ArrayList<>();
        while (fields.next()) {
            allocator = fields.is(allocatorField) ? fields.text() : allocator;
            if (fields.is(nameField)) {
                add(fields.text(), names);
            }
        }
        for (String name : names) {
            add(new Device(allocator, name), devices);
        }
    }

    private static <T> void add(T item, Collection<T> items) throws IOException {
        if (items.size() == MAX_ALLOCATIONS) {
            throw new IOException("the reply has over " + MAX_ALLOCATIONS + " devices");
        }
        items.add(item);
    }
}
