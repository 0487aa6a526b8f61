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

    private record Device(String allocator, String name, String claim) {}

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
            add(
                    new Allocation(new PodName(namespace, name), device.allocator, device.name, device.claim, false),
                    allocations);
        }
    }

    private static void addContainer(ProtobufFields container, List<Device> devices) throws IOException {
        while (container.next()) {
            if (container.is(2)) {
                addOfPlugin(container.message(), devices);
            } else if (container.is(5)) {
                addOfClaim(container.message(), devices);
            }
        }
    }

    private static void addOfPlugin(ProtobufFields fields, List<Device> devices) throws IOException {
        String resource = "";
        List<String> ids = new ArrayList<>();
        while (fields.next()) {
            resource = fields.is(1) ? fields.text() : resource;
            if (fields.is(2)) {
                add(fields.text(), ids);
            }
        }
        for (String id : ids) {
            add(new Device(resource, id, ""), devices);
        }
    }

    private static void addOfClaim(ProtobufFields fields, List<Device> devices) throws IOException {
        String claim = "";
        List<ProtobufFields> claimed = new ArrayList<>();
        while (fields.next()) {
            claim = fields.is(2) ? fields.text() : claim;
            if (fields.is(4)) {
                add(fields.message(), claimed);
            }
        }
        for (ProtobufFields device : claimed) {
            String driver = "";
            String name = "";
            String share = "";
            while (device.next()) {
                driver = device.is(2) ? device.text() : driver;
                name = device.is(4) ? device.text() : name;
                share = device.is(5) ? device.text() : share;
            }
            add(new Device(driver, name, share.isEmpty() ? claim : ""), devices);
        }
    }

    private static <T> void add(T item, Collection<T> items) throws IOException {
        if (items.size() == MAX_ALLOCATIONS) {
            throw new IOException("the reply has over " + MAX_ALLOCATIONS + " devices");
        }
        items.add(item);
    }
}
