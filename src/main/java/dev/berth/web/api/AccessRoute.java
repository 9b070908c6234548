package dev.berth.web.api;

import dev.berth.core.queue.QueueAccess;
import dev.berth.web.api.Endpoint.Kind;
import dev.berth.web.wire.AccessItem;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.WireAmounts;
import java.util.List;

/** Where a namespace may submit. */
final class AccessRoute {
  private final Reader reader;

  AccessRoute(Reader reader) {
    this.reader = reader;
  }

  Endpoint endpoint() {
    return new Endpoint(
        "listQueuesOfNamespace",
        Kind.LIST,
        "/namespaces/{namespace}/queues",
        "The queues that a namespace may use, with their headroom",
        List.of(),
        AccessItem.class,
        this::list);
  }

  private Page<AccessItem> list(Request request) {
    String namespace = request.path("namespace");
    request.viewer().require(namespace);
    return Paging.byName(
        request,
        reader.read(planner -> planner.accessOf(namespace)),
        QueueAccess::queue,
        AccessRoute::toWire);
  }

  private static AccessItem toWire(QueueAccess access) {
    return new AccessItem(
        access.queue(),
        access.withoutLabel(),
        access.withLabel(),
        WireAmounts.of(access.guaranteeLeft()),
        WireAmounts.of(access.maximumLeft()));
  }
}
