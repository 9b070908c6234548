package dev.berth.core.model.storage;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Mounts.Attachment;
import org.jspecify.annotations.Nullable;

/**
 * A PersistentVolumeClaim, joined with its volume and its storage class.
 *
 * @param location that of its volume, once it is bound
 * @param request how it gets a volume, while it waits for its pod
 * @param attachment what it counts as under a node's attach limit, in any state
 * @param inTree the same on a node with no CSINode, if it is of an in-tree plugin
 * @param forOnePod whether it is {@code ReadWriteOncePod}
 * @param owner the UID of its controller; empty if it has none, and null if any pod may own it
 */
public record ClaimInfo(
    Id id,
    State state,
    Location location,
    @Nullable Request request,
    @Nullable Attachment attachment,
    @Nullable Attachment inTree,
    boolean forOnePod,
    @Nullable String owner) {

  /** One of no in-tree plugin. */
  public ClaimInfo(
      Id id,
      State state,
      Location location,
      @Nullable Request request,
      @Nullable Attachment attachment,
      boolean forOnePod,
      @Nullable String owner) {
    this(id, state, location, request, attachment, null, forOnePod, owner);
  }

  /** Its namespace and name. */
  public record Id(String namespace, String name) {
    @Override
    public String toString() {
      return namespace + "/" + name;
    }
  }

  public enum State {
    BOUND,
    /** Unbound, and to get a volume once its pod has a node. */
    WAITS_FOR_POD,
    /** Lost, being deleted, or unbound although it binds at once: no pod can start with it. */
    UNUSABLE
  }

  /**
   * An unbound claim gets an available volume that matches, or else a new one.
   *
   * @param selector what it demands of an available volume's labels
   * @param provisioner null if its class makes no volumes
   * @param topologies where its class may make them
   * @param selectedNode the node for which kube-scheduler has asked for a new one
   */
  public record Request(
      Traits traits,
      LabelSelector selector,
      @Nullable String provisioner,
      Reach topologies,
      @Nullable String selectedNode) {}

  /** A claim that does not exist yet, and is taken to get a volume wherever its pod goes. */
  public static ClaimInfo assumed(String namespace, String name) {
    return new ClaimInfo(
        new Id(namespace, name), State.WAITS_FOR_POD, Location.ANYWHERE, null, null, false, null);
  }

  /** The same for the claim that replaces this one, and has a volume of the same driver. */
  public ClaimInfo successor() {
    return new ClaimInfo(
        id,
        State.WAITS_FOR_POD,
        Location.ANYWHERE,
        null,
        next(attachment),
        next(inTree),
        false,
        null);
  }

  private static @Nullable Attachment next(@Nullable Attachment volume) {
    return volume == null ? null : new Attachment(volume.driver(), volume.handle() + "+");
  }

  public String namespace() {
    return id.namespace();
  }

  public String name() {
    return id.name();
  }

  public boolean isOwnedBy(String uid) {
    return owner == null || owner.equals(uid);
  }
}
