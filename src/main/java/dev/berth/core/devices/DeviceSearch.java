package dev.berth.core.devices;

import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Demand.Need;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds devices for the claims of one pod on one node. It comes to kube-scheduler's choice: each
 * request in turn takes the first devices that leave the later ones a way.
 */
final class DeviceSearch {
  /** The API server stores no more for a claim. */
  static final int MOST_DEVICES = 32;

  /** kube-scheduler tries every order of the same devices too, and times out long before. */
  private static final int MOST_STEPS_BACK = 2_000;

  /** A request with no constraint looks at so many free devices beyond those that it needs. */
  private static final int SPARE_DEVICES = 32;

  /** A device for one alternative of a request. */
  record Pick(ClaimSpec.Request request, Alternative alternative, Usage.Use use) {}

  private final List<Need> needs;
  private final Function<Alternative, List<Site.Candidate>> candidates;
  private final Site site;
  private final Usage usage;
  private final Steps steps;
  private final List<List<Pick>> picks = new ArrayList<>();
  // Admin access takes nothing from other pods, but it must fit beside the pod's other requests.
  private final List<Usage.Use> watched = new ArrayList<>();
  private int stepsBack;
  private int furthest;
  private boolean givenUp;
  private boolean allBrokeAConstraint;
  private @Nullable String failure;

  /**
   * {@code firstSlice} is tried before the others, since kube-scheduler may take them in any order.
   */
  DeviceSearch(List<Need> needs, Site site, @Nullable String firstSlice, Usage usage, Steps steps) {
    this.needs = needs;
    this.site = site;
    this.usage = usage;
    this.steps = steps;
    candidates =
        firstSlice == null
            ? site::candidatesFor
            : request ->
                site.candidatesFor(request).stream()
                    .sorted(Comparator.comparing(it -> !it.device().slice.equals(firstSlice)))
                    .toList();
    needs.forEach(unused -> picks.add(new ArrayList<>()));
  }

  /** If it finds them, they are added to the usage. */
  boolean run() {
    boolean found = canListAll() && meet(0, 0);
    watched.forEach(use -> usage.watch(use, -1));
    return found;
  }

  /** kube-scheduler lists the devices of every request for all, even one that it will not need. */
  private boolean canListAll() {
    for (int claim = 0; claim < needs.size(); claim++) {
      for (ClaimSpec.Request request : needs.get(claim).spec().requests()) {
        for (Alternative alternative : request.alternatives()) {
          if (alternative.count() == ClaimSpec.ALL && !canList(claim, alternative)) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private boolean canList(int claim, Alternative alternative) {
    List<Site.Candidate> all = site.candidatesFor(alternative);
    steps.spend(all.size());
    all.stream()
        .map(Site.Candidate::failure)
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(cause -> fail(claim, cause));
    if (failure == null && !site.isSound()) {
      giveUp(claim);
    }
    return !isOver();
  }

  /** For each need, after a run that succeeded. */
  List<List<Pick>> picks() {
    return picks;
  }

  /**
   * Whether the run ended in an error, which kube-scheduler does not meet on a device that is
   * taken.
   */
  boolean mayNeedFewerFree() {
    return failure != null || allBrokeAConstraint;
  }

  /** After a run that did not. */
  DeviceObstacle obstacle(DeviceObstacle.Kind shortage) {
    return failure == null
        ? DeviceObstacle.of(shortage, needs.get(furthest))
        : new DeviceObstacle(
            DeviceObstacle.Kind.SELECTOR_FAILS,
            DeviceObstacle.nameOf(needs.get(furthest)),
            failure);
  }

  private boolean meet(int claim, int request) {
    if (claim == needs.size()) {
      return true;
    }
    furthest = Math.max(furthest, claim);
    List<ClaimSpec.Request> requests = needs.get(claim).spec().requests();
    if (request == requests.size()) {
      return meet(claim + 1, 0);
    }
    for (Alternative alternative : requests.get(request).alternatives()) {
      if (isOver()) {
        return false;
      }
      List<Site.Candidate> all = candidates.apply(alternative);
      boolean every = alternative.count() == ClaimSpec.ALL;
      int count = every ? all.size() : alternative.count();
      if (count > 0
          && picks.get(claim).size() + count <= MOST_DEVICES
          && (every
              ? takeAll(claim, request, alternative, all)
              : choose(
                  claim, request, alternative, worthTrying(claim, alternative, all), 0, count))) {
        return true;
      }
    }
    return false;
  }

  private List<Site.Candidate> worthTrying(
      int claim, Alternative alternative, List<Site.Candidate> all) {
    boolean constrained = !needs.get(claim).spec().constraints().isEmpty();
    return alternative.adminAccess()
        ? all
        : freeAmong(all, constrained ? all.size() : alternative.count() + SPARE_DEVICES);
  }

  private List<Site.Candidate> freeAmong(List<Site.Candidate> all, int most) {
    List<Site.Candidate> free = new ArrayList<>();
    for (Iterator<Site.Candidate> each = usage.pastTheTaken(all).iterator();
        free.size() < most && each.hasNext(); ) {
      Site.Candidate candidate = each.next();
      steps.spend(1);
      if (!usage.isTaken(candidate.device())
          && (candidate.failure() != null
              || (candidate.tolerated() && usage.hasRoomFor(useOf(candidate))))) {
        free.add(candidate);
      }
    }
    return free;
  }

  private static Usage.Use useOf(Site.Candidate candidate) {
    return new Usage.Use(
        candidate.device(), candidate.device().device.shareable() ? candidate.share() : null);
  }

  /** If one of them breaks a constraint, kube-scheduler tries no other way. */
  private boolean takeAll(
      int claim, int request, Alternative alternative, List<Site.Candidate> all) {
    List<Pick> own = picks.get(claim);
    int before = own.size();
    for (Site.Candidate candidate : all) {
      steps.spend(1);
      Pick pick = pickOf(claim, request, alternative, candidate);
      if (!candidate.tolerated() || !isFree(pick, own)) {
        break;
      }
      if (!meetsConstraints(pick, own, needs.get(claim).spec())) {
        allBrokeAConstraint = true;
        giveUp(claim);
        break;
      }
      take(pick, own);
    }
    if (own.size() == before + all.size() && meet(claim, request + 1)) {
      return true;
    }
    while (own.size() > before) {
      giveBack(own);
    }
    return false;
  }

  private Pick pickOf(int claim, int request, Alternative alternative, Site.Candidate candidate) {
    return new Pick(needs.get(claim).spec().requests().get(request), alternative, useOf(candidate));
  }

  private boolean choose(
      int claim,
      int request,
      Alternative alternative,
      List<Site.Candidate> free,
      int from,
      int missing) {
    if (missing == 0) {
      return meet(claim, request + 1);
    }
    List<Pick> own = picks.get(claim);
    for (int i = from; i < free.size() && !isOver(); i++) {
      Site.Candidate candidate = free.get(i);
      steps.spend(1);
      if (candidate.failure() != null) {
        fail(claim, candidate.failure());
      } else if (candidate.tolerated() && i + missing <= free.size()) {
        Pick pick = pickOf(claim, request, alternative, candidate);
        if (isFree(pick, own) && meetsConstraints(pick, own, needs.get(claim).spec())) {
          take(pick, own);
          if (choose(claim, request, alternative, free, i + 1, missing - 1)) {
            return true;
          }
          giveBack(own);
        }
      }
    }
    return false;
  }

  private void fail(int claim, String cause) {
    furthest = claim;
    failure = cause;
  }

  private void giveUp(int claim) {
    furthest = claim;
    givenUp = true;
  }

  private boolean isOver() {
    return failure != null || givenUp || stepsBack > MOST_STEPS_BACK;
  }

  private boolean isFree(Pick pick, List<Pick> own) {
    Listed device = pick.use().device();
    if (pick.alternative().adminAccess()) {
      return usage.hasRoomFor(pick.use())
          && (device.device.shareable()
              || own.stream().noneMatch(other -> other.use().device().equals(device)));
    }
    return !usage.isTaken(device)
        && usage.hasRoomFor(pick.use())
        && (device.device.shareable()
            || watched.stream().noneMatch(it -> it.device().equals(device)));
  }

  private boolean meetsConstraints(Pick pick, List<Pick> own, ClaimSpec spec) {
    for (ClaimSpec.Constraint rule : spec.constraints()) {
      if (binds(rule, pick)) {
        steps.spend(1 + own.size() / 4);
        Object value = valueOf(rule, pick);
        if (value == null
            || own.stream()
                .anyMatch(
                    other ->
                        binds(rule, other)
                            && value.equals(valueOf(rule, other)) == rule.distinct())) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean binds(ClaimSpec.Constraint rule, Pick pick) {
    return rule.requests().isEmpty()
        || rule.requests().contains(pick.request().name())
        || rule.requests().contains(pick.alternative().name());
  }

  private static @Nullable Object valueOf(ClaimSpec.Constraint rule, Pick pick) {
    return pick.use().device().device.attributes().get(rule.attribute());
  }

  private void take(Pick pick, List<Pick> own) {
    own.add(pick);
    if (pick.alternative().adminAccess()) {
      watched.add(pick.use());
      usage.watch(pick.use(), 1);
    } else {
      usage.add(pick.use());
    }
  }

  private void giveBack(List<Pick> own) {
    stepsBack++;
    Pick pick = own.remove(own.size() - 1);
    if (pick.alternative().adminAccess()) {
      usage.watch(watched.remove(watched.size() - 1), -1);
    } else {
      usage.remove(pick.use());
    }
  }
}
