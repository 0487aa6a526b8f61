package io.powermon.operator.web.view;

/**
 * What surrounds every page.
 *
 * @param namespace the one that a tenant is looking at, or else empty
 */
public record Frame(String title, boolean seesCluster, String namespace) {
    public String workloadsHref() {
        return Query.EMPTY.with("namespace", namespace).href("workloads");
    }

    public String monthsHref() {
        return Query.EMPTY.with("namespace", namespace).href("months");
    }

    public String podsHref() {
        return Query.EMPTY.with("namespace", namespace).href("pods");
    }
}
