package dev.berth.core;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodSpec;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueueSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Short ways to write the planner's input. */
public final class Facts {
  public static final String GPU = "nvidia.com/gpu";
  public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private Facts() {}

  public static Resources cpus(long cores) {
    return Resources.of(Resources.CPU, 1000 * cores);
  }

  public static Resources gpus(long count) {
    return Resources.of(GPU, count);
  }

  /** {@code labels} are keys and values in turn. */
  public static NodeInfo node(String name, String rack, Resources allocatable, String... labels) {
    Map<String, String> all =
        new HashMap<>(Map.of("berth.dev/rack", rack, "kubernetes.io/hostname", name));
    for (int i = 0; i < labels.length; i += 2) {
      all.put(labels[i], labels[i + 1]);
    }
    return new NodeInfo(
        name, all, List.of(), allocatable.plus(Resources.of(Resources.PODS, 110)), true);
  }

  /** A queue that claims the namespace of the same name. */
  public static QueueSpec queue(String name, Resources guarantee, Resources max) {
    return new QueueSpec(
        name,
        START,
        List.of(name),
        List.of(),
        amounts(guarantee),
        amounts(max),
        null,
        EvictionTimes.Overrides.NONE);
  }

  public static Map<String, Amount> amounts(Resources resources) {
    return resources.names().stream()
        .collect(Collectors.toMap(name -> name, name -> new Amount.Quantity(resources.get(name))));
  }

  public static PodFacts pod(String name, Resources requests) {
    return new PodFacts(name, requests);
  }

  /** Builds a pod. Its UID is its name, unless it is given one. */
  public static final class PodFacts {
    private final String name;
    private final Resources requests;
    private final Map<String, String> labels = new HashMap<>();
    private final Map<String, String> annotations = new HashMap<>();
    private final List<NodeSelector> selectors = new ArrayList<>();
    private final List<Toleration> tolerations = new ArrayList<>();
    private final List<Constraints.HostPort> ports = new ArrayList<>();
    private final List<String> claims = new ArrayList<>();
    private final List<Constraints.PeerTerm> affinity = new ArrayList<>();
    private final List<Constraints.PeerTerm> antiAffinity = new ArrayList<>();
    private final List<Constraints.Spread> spread = new ArrayList<>();
    private final List<Constraints.Preference> preferences = new ArrayList<>();
    private String namespace = "team";
    private boolean managed = true;
    private boolean mayEvict = true;
    private Instant createdAt = START;
    private long admittedMicros;
    private int priority;
    private String uid;
    private String serviceAccount = "default";
    private Duration gracePeriod = Duration.ofSeconds(30);
    private List<String> gates = List.of();
    private Owner owner;
    private Constraints given;
    private PodStatus status = PodStatus.NEW;

    private PodFacts(String name, Resources requests) {
      this.name = name;
      uid = name;
      this.requests = requests;
    }

    public PodFacts in(String newNamespace) {
      namespace = newNamespace;
      return this;
    }

    public PodFacts uid(String value) {
      uid = value;
      return this;
    }

    public PodFacts serviceAccount(String value) {
      serviceAccount = value;
      return this;
    }

    public PodFacts gracePeriod(Duration value) {
      gracePeriod = value;
      return this;
    }

    public PodFacts gatedBy(String gate) {
      gates = List.of(gate);
      return this;
    }

    /** As it would be created, by a controller or by nobody. */
    public PodFacts createdBy(Owner controller, Instant at) {
      owner = controller;
      createdAt = at;
      return this;
    }

    public PodFacts unmanaged() {
      managed = false;
      return this;
    }

    public PodFacts neverEvicts() {
      mayEvict = false;
      return this;
    }

    public PodFacts admitted(long micros) {
      admittedMicros = micros;
      return this;
    }

    public PodFacts aged(int seconds) {
      createdAt = START.minusSeconds(seconds);
      return this;
    }

    public PodFacts priority(int value) {
      priority = value;
      return this;
    }

    public PodFacts label(String key, String value) {
      labels.put(key, value);
      return this;
    }

    public PodFacts annotation(String key, String value) {
      annotations.put(key, value);
      return this;
    }

    public PodFacts workload(String workload) {
      return label(Keys.WORKLOAD, workload);
    }

    public PodFacts gang(String workload, int minPods) {
      return workload(workload).annotation(Keys.MIN_PODS, Integer.toString(minPods));
    }

    public PodFacts ownedBy(String kind, String controller) {
      owner = new Owner(kind, controller, controller + "-uid");
      return this;
    }

    /** By a controller of Kubernetes' own, which a watch will show. */
    public PodFacts ownedByBuiltIn(String kind, String controller) {
      owner = new Owner(kind, controller, controller + "-uid", true);
      return this;
    }

    /** Running there for an hour. */
    public PodFacts on(String node) {
      status =
          new PodStatus(
              PodStatus.Phase.RUNNING,
              node,
              null,
              false,
              true,
              START.minusSeconds(3600),
              null,
              null);
      return this;
    }

    public PodFacts nominated(String node) {
      status = new PodStatus(PodStatus.Phase.PENDING, null, node, false, false, null, null, null);
      return this;
    }

    public PodFacts told(Reason reason) {
      status =
          new PodStatus(
              PodStatus.Phase.PENDING,
              null,
              null,
              true,
              false,
              null,
              null,
              null,
              PodStatus.Gate.NONE,
              false,
              PodStatus.BindFailure.NONE,
              reason.summary(),
              null,
              null,
              null);
      return this;
    }

    public PodFacts selecting(String key, String value) {
      selectors.add(NodeSelector.of(LabelSelector.of(key, value)));
      return this;
    }

    public PodFacts preferring(String key, String value) {
      preferences.add(
          new Constraints.Preference(
              10, new NodeSelector.Term(LabelSelector.of(key, value), List.of())));
      return this;
    }

    public PodFacts tolerating(String key) {
      tolerations.add(new Toleration(key, null, null));
      return this;
    }

    /** In place of all other constraints. Pods share the object, as those from the watch do. */
    public PodFacts constrained(Constraints all) {
      given = all;
      return this;
    }

    public PodFacts hostPort(int port) {
      ports.add(new Constraints.HostPort(Constraints.HostPort.ANY_ADDRESS, "TCP", port));
      return this;
    }

    public PodFacts claiming(String claim) {
      claims.add(claim);
      return this;
    }

    public PodFacts near(String app, String topologyKey) {
      affinity.add(new Constraints.PeerTerm(podsOf(app), topologyKey));
      return this;
    }

    public PodFacts awayFrom(String app, String topologyKey) {
      antiAffinity.add(new Constraints.PeerTerm(podsOf(app), topologyKey));
      return this;
    }

    public PodFacts spreading(String app, String topologyKey) {
      spread.add(new Constraints.Spread(podsOf(app), topologyKey, 1, 1, true, false));
      return this;
    }

    private Constraints.PodSelector podsOf(String app) {
      return Constraints.PodSelector.inNamespace(namespace, LabelSelector.of("app", app));
    }

    public PodInfo info() {
      Constraints constraints =
          given != null
              ? given
              : new Constraints(
                  List.copyOf(selectors),
                  List.copyOf(tolerations),
                  List.copyOf(ports),
                  List.copyOf(claims),
                  List.copyOf(affinity),
                  List.copyOf(antiAffinity),
                  List.copyOf(spread),
                  List.copyOf(preferences),
                  0);
      return new PodInfo(
          new PodRef(namespace, name, uid),
          managed,
          createdAt,
          new TreeMap<>(labels),
          new TreeMap<>(annotations),
          owner,
          new PodSpec(requests, priority, mayEvict, gracePeriod, gates, constraints)
              .withServiceAccount(serviceAccount),
          status,
          Map.of(),
          admittedMicros);
    }
  }
}
