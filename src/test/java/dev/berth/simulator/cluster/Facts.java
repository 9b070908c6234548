package dev.berth.simulator.cluster;

import dev.berth.core.history.PastUsage;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects of a cluster: what the API server has, or what one client has been told. */
public final class Facts implements Watcher {
  private final Map<String, NodeInfo> nodes = new LinkedHashMap<>();
  private final Map<String, PodInfo> pods = new LinkedHashMap<>();
  private final Map<String, ControllerInfo> controllers = new LinkedHashMap<>();
  private final Map<String, BudgetInfo> budgets = new LinkedHashMap<>();
  private final Map<String, Map<String, String>> namespaces = new LinkedHashMap<>();
  private final Map<String, QueueSpec> declared = new LinkedHashMap<>();
  private Map<String, QueueSpec> queues = Map.of();
  private final Map<String, PartitionSpec> partitions = new LinkedHashMap<>();
  private final Map<String, ReservationSpec> reservations = new LinkedHashMap<>();
  private final Map<ClaimInfo.Id, ClaimInfo> claims = new LinkedHashMap<>();
  private final Map<String, StorageFact.NodeDrivers> drivers = new LinkedHashMap<>();
  private final Map<String, StorageFact.Attached> attachments = new LinkedHashMap<>();
  private final Map<ResourceClaim.Id, ResourceClaim> resourceClaims = new LinkedHashMap<>();
  private final Map<String, DeviceFact.Template> templates = new LinkedHashMap<>();
  private final Map<String, ResourceSlice> slices = new LinkedHashMap<>();
  private DeviceFact.@Nullable DeviceClass deviceClass;
  private Map<String, String> rankedElsewhere = Map.of();
  private Openness openness = (pod, node, afterEvictions) -> true;
  private boolean hasRules;
  private PastUsage past = PastUsage.NONE;
  private Policy policy = Policy.DEFAULT;

  /** Whether a node's maintenance lets the pod start there: at once, or once others have gone. */
  public interface Openness {
    boolean isOpen(PodInfo pod, NodeInfo node, boolean afterEvictions);
  }

  public Openness openness() {
    return openness;
  }

  public void judgeOpennessBy(Openness rule) {
    openness = rule;
  }

  @Override
  public void putNode(NodeInfo node) {
    nodes.put(node.name(), node);
  }

  @Override
  public void removeNode(String name) {
    nodes.remove(name);
  }

  @Override
  public void putPod(PodInfo pod) {
    pods.put(pod.ref().uid(), pod);
    Constraints rules = pod.spec().constraints();
    hasRules |= PeerFilters.applyTo(pod) || rules.hasVolumes() || !rules.hostPorts().isEmpty();
  }

  @Override
  public void removePod(PodRef pod) {
    pods.remove(pod.uid());
  }

  @Override
  public void putController(ControllerInfo controller) {
    controllers.put(controller.namespace() + "/" + controller.name(), controller);
  }

  @Override
  public void removeController(ControllerInfo controller) {
    controllers.remove(controller.namespace() + "/" + controller.name());
  }

  @Override
  public void putBudget(BudgetInfo budget) {
    budgets.put(budget.namespace() + "/" + budget.name(), budget);
  }

  @Override
  public void removeBudget(BudgetInfo budget) {
    budgets.remove(budget.namespace() + "/" + budget.name());
  }

  @Override
  public void putNamespace(String name, Map<String, String> labels) {
    namespaces.put(name, labels);
    queues = TemplateLeaves.addedTo(declared, namespaces);
  }

  @Override
  public void putQueue(QueueSpec queue) {
    declared.put(queue.name(), queue);
    queues = TemplateLeaves.addedTo(declared, namespaces);
  }

  @Override
  public void removeQueue(String name) {
    declared.remove(name);
    queues = TemplateLeaves.addedTo(declared, namespaces);
  }

  @Override
  public void putReservation(ReservationSpec reservation) {
    reservations.put(reservation.name(), reservation);
  }

  @Override
  public void removeReservation(String name) {
    reservations.remove(name);
  }

  @Override
  public void setPolicy(Policy newPolicy) {
    policy = newPolicy;
  }

  @Override
  public void setPastUsage(PastUsage latest) {
    past = latest;
  }

  public PastUsage past() {
    return past;
  }

  @Override
  public void putPartition(PartitionSpec partition) {
    partitions.put(partition.name(), partition);
  }

  @Override
  public void removePartition(String name) {
    partitions.remove(name);
  }

  @Override
  public void putClaim(ClaimInfo claim) {
    claims.put(claim.id(), claim);
  }

  @Override
  public void putStorage(StorageFact fact) {
    if (fact instanceof StorageFact.Attached attached) {
      attachments.put(fact.name(), attached);
    } else {
      drivers.put(fact.name(), (StorageFact.NodeDrivers) fact);
    }
  }

  @Override
  public void removeStorage(StorageFact fact) {
    (fact instanceof StorageFact.Attached ? attachments : drivers).remove(fact.name());
  }

  @Override
  public void putDevices(DeviceFact fact) {
    if (fact instanceof ResourceClaim claim) {
      resourceClaims.put(claim.id(), claim);
    } else if (fact instanceof ResourceSlice slice) {
      slices.put(slice.name(), slice);
    } else if (fact instanceof DeviceFact.Template template) {
      templates.put(fact.namespace() + "/" + fact.name(), template);
    } else {
      deviceClass = (DeviceFact.DeviceClass) fact;
    }
  }

  /** No story removes a template or the class. */
  @Override
  public void removeDevices(DeviceFact fact) {
    if (fact instanceof ResourceClaim claim) {
      resourceClaims.remove(claim.id());
    } else {
      slices.remove(((ResourceSlice) fact).name());
    }
  }

  public @Nullable ClaimInfo claim(ClaimInfo.Id id) {
    return claims.get(id);
  }

  public Collection<StorageFact.Attached> attachments() {
    return Collections.unmodifiableCollection(attachments.values());
  }

  public int attachLimit(String node) {
    StorageFact.NodeDrivers its = drivers.get(node);
    return its == null
        ? Integer.MAX_VALUE
        : its.limits().getOrDefault(Volume.DRIVER, Integer.MAX_VALUE);
  }

  public @Nullable ResourceClaim resourceClaim(ResourceClaim.Id id) {
    return resourceClaims.get(id);
  }

  public Collection<ResourceClaim> resourceClaims() {
    return Collections.unmodifiableCollection(resourceClaims.values());
  }

  public DeviceFact.@Nullable Template template(String namespace, String name) {
    return templates.get(namespace + "/" + name);
  }

  public DeviceFact.@Nullable DeviceClass deviceClass() {
    return deviceClass;
  }

  public @Nullable ResourceSlice sliceOf(String node) {
    return slices.get(node);
  }

  public List<Device> devicesOn(String node) {
    ResourceSlice slice = slices.get(node);
    return slice == null ? List.of() : slice.devices();
  }

  /** Its allocatable, and the devices of its slice. */
  public Resources offeredBy(NodeInfo node) {
    return deviceClass == null
        ? node.allocatable()
        : node.allocatable().plus(Resources.of(Workload.GPU, devicesOn(node.name()).size()));
  }

  /** By name. */
  public Map<String, PartitionSpec> partitions() {
    return Collections.unmodifiableMap(partitions);
  }

  public Collection<NodeInfo> nodes() {
    return Collections.unmodifiableCollection(nodes.values());
  }

  public @Nullable NodeInfo node(String name) {
    return nodes.get(name);
  }

  public Collection<PodInfo> pods() {
    return Collections.unmodifiableCollection(pods.values());
  }

  /** Whether any pod so far had a port, a volume or a rule about other pods. */
  public boolean anyPodHasRules() {
    return hasRules;
  }

  public @Nullable PodInfo pod(String uid) {
    return pods.get(uid);
  }

  public @Nullable ControllerInfo controller(String namespace, String name) {
    return controllers.get(namespace + "/" + name);
  }

  public Collection<BudgetInfo> budgets() {
    return Collections.unmodifiableCollection(budgets.values());
  }

  public List<BudgetInfo> budgetsOf(PodInfo pod) {
    return budgets.values().stream().filter(budget -> covers(budget, pod)).toList();
  }

  static boolean covers(BudgetInfo budget, PodInfo pod) {
    return budget.namespace().equals(pod.ref().namespace())
        && budget.selector().matches(pod.labels());
  }

  public Collection<QueueSpec> queues() {
    return Collections.unmodifiableCollection(queues.values());
  }

  public @Nullable QueueSpec queue(String name) {
    return queues.get(name);
  }

  public boolean isFromTemplate(String queue) {
    return queues.containsKey(queue) && !declared.containsKey(queue);
  }

  /** Its labels. */
  public @Nullable Map<String, String> namespace(String name) {
    return namespaces.get(name);
  }

  public @Nullable ReservationSpec reservation(@Nullable String name) {
    return reservations.get(name);
  }

  public Policy policy() {
    return policy;
  }

  /** Everything, as a client's first lists bring it: in an order that the dice choose. */
  public List<Change> list(Dice dice) {
    List<Change> all = new ArrayList<>();
    Policy listed = policy;
    all.add(new Change(Change.Kind.POLICY, to -> to.setPolicy(listed)));
    nodes().forEach(node -> all.add(new Change(Change.Kind.NODE, to -> to.putNode(node))));
    pods().stream()
        .filter(pod -> !pod.ref().isStandIn())
        .forEach(pod -> all.add(new Change(Change.Kind.POD, to -> to.putPod(pod))));
    namespaces.forEach(
        (name, labels) ->
            all.add(new Change(Change.Kind.NAMESPACE, to -> to.putNamespace(name, labels))));
    declared
        .values()
        .forEach(queue -> all.add(new Change(Change.Kind.QUEUE, to -> to.putQueue(queue))));
    budgets().forEach(each -> all.add(new Change(Change.Kind.BUDGET, to -> to.putBudget(each))));
    partitions
        .values()
        .forEach(each -> all.add(new Change(Change.Kind.PARTITION, to -> to.putPartition(each))));
    for (ReservationSpec reservation : reservations.values()) {
      all.add(new Change(Change.Kind.RESERVATION, to -> to.putReservation(reservation)));
    }
    for (ControllerInfo controller : controllers.values()) {
      all.add(new Change(Change.Kind.CONTROLLER, to -> to.putController(controller)));
    }
    claims.values().forEach(claim -> all.add(Change.of(claim)));
    Stream.of(drivers, attachments)
        .flatMap(kind -> kind.values().stream())
        .forEach(fact -> all.add(Change.of(fact)));
    Stream.of(resourceClaims, templates, slices)
        .flatMap(kind -> kind.values().stream())
        .forEach(fact -> all.add(Change.of(fact, true)));
    PastUsage frozen = past;
    if (!frozen.equals(PastUsage.NONE)) {
      all.add(new Change(Change.Kind.PAST_USAGE, to -> to.setPastUsage(frozen)));
    }
    if (deviceClass != null) {
      all.add(Change.of(deviceClass, true));
    }
    for (int i = all.size() - 1; i > 0; i--) {
      Collections.swap(all, i, dice.between(0, i));
    }
    return all;
  }

  /** The partition of each waiting pod that a planner ranks outside its own, by UID. */
  public Map<String, String> rankedElsewhere() {
    return rankedElsewhere;
  }

  public void rankElsewhere(Map<String, String> partitions) {
    rankedElsewhere = partitions;
  }
}
