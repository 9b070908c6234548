package dev.berth.web.api;

import dev.berth.core.queue.QueueAccess;
import dev.berth.core.view.QueueControls;
import dev.berth.web.api.Endpoint.Kind;
import dev.berth.web.wire.AccessItem;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.WireAmounts;
import java.util.List;
import java.util.Map;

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
    return Paging.byName(request, read(request), AccessItem::name, item -> item);
  }

  private AccessItem one(Request request) {
    String name = request.path("name");
    return read(request).stream()
        .filter(access -> access.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new ApiError(
                    404,
                    "Namespace %s may not use a queue \"%s\""
                        .formatted(request.path("namespace"), name)));
  }

  private List<AccessItem> read(Request request) {
    String namespace = request.path("namespace");
    request.viewer().require(namespace);
    return reader.read(
        planner -> {
          Map<String, List<QueueControls.User>> users = planner.view().usersIn(namespace);
          return planner.accessOf(namespace).stream()
              .map(access -> toWire(access, users.getOrDefault(access.queue(), List.of())))
              .toList();
        });
  }

  private static AccessItem toWire(QueueAccess access, List<QueueControls.User> users) {
    return new AccessItem(
        access.queue(),
        access.withoutLabel(),
        access.withLabel(),
        WireAmounts.of(access.guaranteeLeft()),
        WireAmounts.of(access.maximumLeft()),
        access.stopped(),
        users.stream().map(WireControls::user).toList(),
        access.partitions().stream().map(AccessRoutes::toWire).toList());
  }

  private static AccessItem.Headroom toWire(QueueAccess.Headroom headroom) {
    return new AccessItem.Headroom(
        headroom.partition(),
        headroom.usual(),
        WireAmounts.of(headroom.guaranteeLeft()),
        WireAmounts.of(headroom.maximumLeft()));
  }
}
