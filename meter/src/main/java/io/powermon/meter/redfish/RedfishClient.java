package io.powermon.meter.redfish;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gets resources during one poll, and follows the pages of collections. */
record RedfishClient(Service service) {
    interface Service {
        Resource get(String path) throws MeterFault;
    }

    Resource get(String path) throws MeterFault {
        return service.get(path);
    }

    /** Returns an empty resource where there is no link, or the link leads nowhere. */
    Resource find(@Nullable String path) throws MeterFault {
        try {
            if (path != null) {
                return get(path);
            }
        } catch (MeterFault e) {
            if (e.cause() != Cause.NotFound) {
                throw e;
            }
        }
        return new Resource(requireNonNullElse(path, Links.ROOT), MissingNode.getInstance(), Links.NO_ORIGIN);
    }

    List<String> members(@Nullable String collection) throws MeterFault {
        Set<String> members = new LinkedHashSet<>();
        Resource page = find(collection);
        for (int pages = 1; ; pages++) {
            members.addAll(page.links("/Members"));
            String next = page.link("/Members@odata.nextLink");
            if (members.size() > Limits.MEMBERS || (next != null && pages == Limits.PAGES)) {
                throw new MeterFault(
                        Cause.BadReply,
                        "%s has over %d pages or %d members; give a path"
                                .formatted(collection, Limits.PAGES, Limits.MEMBERS));
            }
            if (next == null) {
                return List.copyOf(members);
            }
            page = get(next);
        }
    }
}
