package dev.berth.web.api;

import dev.berth.core.queue.QueueAccess;
import dev.berth.web.api.Endpoint.Kind;
import dev.berth.web.wire.AccessItem;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.WireAmounts;
import java.util.List;

/** Where a namespace may submit. */
final class AccessRoutes {
  private final Reader reader;

  AccessRoutes(Reader reader) {
    this.reader = reader;
  }

  List<Endpoint> endpoints() {
    return List.of(
        new Endpoint(
            "listQueuesOfNamespace",
            Kind.LIST,
            "/namespaces/{namespace}/queues",
            "The queues that a namespace may use, with their headroom",
            List.of(),
            AccessItem.class,
            this::list),
        new Endpoint(
            "getQueueOfNamespace",
            Kind.ONE,
            "/namespaces/{namespace}/queues/{name}",
            "One of those queues",
            List.of(),
            AccessItem.class,
            this::one));
  }

  private Page<AccessItem> list(Request request) {
    return Paging.byName(request, read(request), QueueAccess::queue, AccessRoutes::toWire);
  }

  private AccessItem one(Request request) {
    String name = request.path("name");
    return read(request).stream()
        .filter(access -> access.queue().equals(name))
        .findFirst()
        .map(AccessRoutes::toWire)
        .orElseThrow(
            () ->
                new ApiError(
                    404,
                    "Namespace %s may not use a queue \"%s\""
                        .formatted(request.path("namespace"), name)));
  }

  private List<QueueAccess> read(Request request) {
    String namespace = request.path("namespace");
    request.viewer().require(namespace);
    return reader.read(planner -> planner.accessOf(namespace));
  }

  private static AccessItem toWire(QueueAccess access) {
    return new AccessItem(
        access.queue(),
        access.withoutLabel(),
        access.withLabel(),
        WireAmounts.of(access.guaranteeLeft()),
        WireAmounts.of(access.maximumLeft()),
        access.stopped());
  }
}
