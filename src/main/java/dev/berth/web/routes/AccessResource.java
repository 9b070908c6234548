package dev.berth.web.routes;

import dev.berth.core.queue.QueueAccess;
import dev.berth.core.view.QueueControls;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Paging;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Viewer;
import dev.berth.web.wire.AccessItem;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.WireAmounts;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Where a namespace may submit. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class AccessResource {
  private final Reader reader;
  private final Viewer viewer;

  AccessResource(Reader reader, Viewer viewer) {
    this.reader = reader;
    this.viewer = viewer;
  }

  @GET
  @Path("namespaces/{namespace}/queues")
  @Operation(summary = "The queues that a namespace may use, with their headroom")
  public Page<AccessItem> listQueuesOfNamespace(
      @PathParam("namespace") String namespace, @BeanParam Paging paging) {
    return paging.byName(read(namespace), AccessItem::name, item -> item);
  }

  @GET
  @Path("namespaces/{namespace}/queues/{name}")
  @Operation(summary = "One of those queues")
  public AccessItem getQueueOfNamespace(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return read(namespace).stream()
        .filter(access -> access.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new ApiError(
                    404, "Namespace %s may not use a queue \"%s\"".formatted(namespace, name)));
  }

  private List<AccessItem> read(String namespace) {
    viewer.require(namespace);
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
        access.partitions().stream().map(AccessResource::toWire).toList());
  }

  private static AccessItem.Headroom toWire(QueueAccess.Headroom headroom) {
    return new AccessItem.Headroom(
        headroom.partition(),
        headroom.usual(),
        WireAmounts.of(headroom.guaranteeLeft()),
        WireAmounts.of(headroom.maximumLeft()));
  }
}
