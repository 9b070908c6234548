package dev.berth.core.devices;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.devices.Demand.Need;
import dev.berth.core.model.devices.Demand.Range;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out one pod's {@link Demand} from its claims and its plain requests. */
final class DemandOf {
  /** Each may be tested against every device of the cluster. */
  private static final int MOST_SELECTORS = 256;

  private static final int MOST_REQUESTS = 256;
  private static final String TOO_MUCH =
      "its claims may have %d requests and %d selectors in all"
          .formatted(MOST_REQUESTS, MOST_SELECTORS);

  /** What this reads besides the pod. */
  record Sources(
      Classes classes,
      Inventory inventory,
      Claims claims,
      Estimates estimates,
      Function<ResourceClaim.Id, Carriers> carriers,
      BiFunction<String, Long, ClaimSpec> plainSpecs) {}

  private final Sources from;
  private final Pod pod;
  private final Function<ClaimSpec, @Nullable Range> surveyed;
  private final List<Need> needs = new ArrayList<>();
  private final List<ResourceClaim.Id> allocated = new ArrayList<>();
  private final List<Demand.Shared> shared = new ArrayList<>();
  private final Set<ResourceClaim.Id> seen = new HashSet<>();
  private Resources charge = Resources.NONE;
  private Resources room = Resources.NONE;

  private @Nullable String problem;

  /** {@code surveyed} has new figures for claims that are not fixed. Without, they keep theirs. */
  DemandOf(Pod pod, Function<ClaimSpec, @Nullable Range> surveyed, Sources from) {
    this.pod = pod;
    this.surveyed = surveyed;
    this.from = from;
  }

  Demand get() {
    if (!pod.isBound() && pod.constraints().deviceClaims().size() > MOST_REQUESTS) {
      return new Demand(charge, room, List.of(), List.of(), List.of(), List.of(), TOO_MUCH);
    }
    List<String> plain = from.classes().among(pod.info().spec().requests());
    addPlain(plain);
    pod.constraints().deviceClaims().forEach(this::add);
    if (needs.stream().mapToInt(need -> need.spec().requests().size()).sum() > MOST_REQUESTS
        || needs.stream()
                .flatMap(need -> need.spec().alternatives())
                .mapToInt(it -> it.selectors().size())
                .sum()
            > MOST_SELECTORS) {
      note(TOO_MUCH);
      needs.clear();
    }
    Demand demand =
        pod.isBound()
            ? new Demand(
                charge, room, List.copyOf(needs), List.of(), List.copyOf(shared), List.of(), null)
            : new Demand(
                charge,
                room,
                List.copyOf(needs),
                List.copyOf(allocated),
                List.copyOf(shared),
                plain,
                problem);
    return demand.equals(Demand.NONE) ? Demand.NONE : demand;
  }

  /** The pod's spec has these already, so only what they count as besides is added. */
  private void addPlain(List<String> resources) {
    Resources asked = pod.info().spec().requests();
    ResourceClaim claim = from.claims().plainOf(pod.ref().uid());
    Range range = claim == null ? Range.NONE : given(claim);
    Resources housed = asked;
    for (String resource : resources) {
      String deviceClass = from.classes().serving(resource);
      if (deviceClass == null) {
        continue;
      }
      String countsAs = from.classes().resourceOf(deviceClass);
      boolean byPlugin = pod.isBound() && hasPlugin(requireNonNull(pod.node()), resource);
      // No node lists its devices under the name that the pod asks by, or those that it has been
      // given may be gone from their slice.
      if (!countsAs.equals(resource) || (claim != null && !byPlugin)) {
        housed = housed.minus(Resources.of(resource, asked.get(resource)));
      }
      Resources most = Resources.of(countsAs, asked.get(resource));
      if (claim == null && !byPlugin) {
        most =
            need(resource, from.plainSpecs().apply(deviceClass, asked.get(resource)), true, null)
                .most();
      }
      range = claim == null ? range.plus(new Range(Resources.NONE, most)) : range;
    }
    if (claim != null) {
      allocated.add(claim.id());
    }
    charge = asked.max(range.most()).minus(asked);
    room = housed.max(range.least()).minus(asked);
  }

  static boolean hasPlugin(Node node, String resource) {
    return node.info().allocatable().get(resource) > 0;
  }

  private void add(Constraints.DeviceClaim named) {
    ResourceClaim.Id id = Claims.idOf(pod.info(), named);
    ResourceClaim claim = from.claims().get(id);
    if (claim == null) {
      addMissing(named, id);
      return;
    }
    if (!seen.add(claim.id())) {
      return;
    }
    if (claim.deleted()) {
      note("claim " + claim.name() + " is being deleted");
    } else if (named.fromTemplate() && !pod.ref().uid().equals(claim.owner())) {
      note("claim " + claim.name() + " was not made for this pod");
    }
    Carriers carriers =
        from.claims().usersOf(claim.id()).size() > 1 ? from.carriers().apply(claim.id()) : null;
    Range range;
    if (claim.allocation() == null) {
      range = need(named.name(), claim.spec(), false, carriers == null ? null : claim.id());
    } else {
      range = given(claim);
      allocated.add(claim.id());
    }
    if (carriers != null) {
      shared.add(new Demand.Shared(claim.id(), range.most(), carriers.isCharged(pod)));
    }
    charge = carriers == null || carriers.isCharged(pod) ? charge.plus(range.most()) : charge;
    room = carriers == null || carriers.takesRoom(pod) ? room.plus(range.least()) : room;
  }

  private void addMissing(Constraints.DeviceClaim named, ResourceClaim.@Nullable Id id) {
    if (!named.fromTemplate()) {
      note("claim " + named.source() + " does not exist");
    } else if (id != null || !pod.info().claimNames().containsKey(named.name())) {
      ClaimSpec template = from.claims().template(pod.ref().namespace(), named.source());
      note(
          template == null && id == null
              ? "ResourceClaimTemplate " + named.source() + " does not exist"
              : "its claim from template " + named.source() + " has not been created");
      charge = template == null ? charge : charge.plus(from.estimates().byClass(template).most());
    }
  }

  private Range need(
      String name, ClaimSpec spec, boolean plain, ResourceClaim.@Nullable Id sharedAs) {
    spec.alternatives()
        .map(Alternative::deviceClass)
        .filter(it -> from.classes().named(it) == null)
        .findFirst()
        .ifPresent(missing -> note("DeviceClass " + missing + " does not exist"));
    boolean fixed = from.estimates().isFixed(spec);
    Range range = fixed ? null : surveyed.apply(spec);
    for (Need before : fixed || range != null ? List.<Need>of() : pod.demand().needs()) {
      range = before.spec().equals(spec) ? before.surveyed() : range;
    }
    if (!pod.isBound() || isWorthPlaying(spec)) {
      needs.add(new Need(name, spec, plain, sharedAs, fixed, range));
    }
    return range == null ? from.estimates().byClass(spec) : range;
  }

  /**
   * The claim of a bound pod is about to show its devices, unless the pod named its node itself.
   * Every search that comes to the node plays it through, so a costly one must have been paid for.
   */
  private boolean isWorthPlaying(ClaimSpec spec) {
    return (spec.constraints().isEmpty()
            && spec.requests().size() == 1
            && spec.alternatives().allMatch(it -> it.selectors().isEmpty()))
        || pod.demand().needs().stream().anyMatch(before -> before.spec().equals(spec));
  }

  /** A driver that restarts deletes its slices, while its devices stay in use. */
  private Range given(ResourceClaim claim) {
    Range sum = Range.NONE;
    for (ResourceClaim.Result result : Claims.resultsOf(claim)) {
      Listed device = from.inventory().find(result.device());
      Resources countsAs =
          device == null ? from.inventory().lastCommonTo(result.deviceClass()) : device.countsAs;
      boolean here =
          device != null
              && device.takesRoom()
              && (!pod.isBound() || requireNonNull(pod.node()).name().equals(device.device.node()));
      sum =
          sum.plus(
              new Range(
                  here ? countsAs : Resources.NONE,
                  countsAs.max(Resources.of(from.classes().resourceOf(result.deviceClass()), 1))));
    }
    return sum;
  }

  private void note(String cause) {
    problem = problem == null ? cause : problem;
  }
}
