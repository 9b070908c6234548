package dev.berth.core.eviction;

import dev.berth.core.model.Resources;
import dev.berth.core.state.Budgets;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One walk of the rank for a refused asker: what protects each running unit from it. It asks the
 * rules that the search for victims asks.
 */
public final class RankSurvey {
  /** The running pods that one thing protects, or that nothing does. */
  public static final class Group {
    private final Set<Account> queues = new LinkedHashSet<>();
    private @Nullable Account last;
    private int pods;

    private void add(Account account, int count) {
      pods += count;
      if (!account.equals(last)) {
        last = account;
        queues.add(account);
      }
    }

    public int pods() {
      return pods;
    }

    public Set<Account> queues() {
      return queues;
    }
  }

  private final Ask ask;
  private final Resources asked;
  private final Eligibility rules;
  private final Map<Protection, Group> protectedBy = new TreeMap<>(Protection.AS_SHOWN);
  private final Group exposed = new Group();
  // Neighbours in the rank mostly have the same protection.
  private @Nullable Protection latest;
  private Group latestGroup = exposed;
  private boolean othersBorrow;
  private Resources ownDemand = Resources.NONE;

  private RankSurvey(Ask ask) {
    this.ask = ask;
    asked = Unit.requestsOf(ask.pods());
    rules = new Eligibility(ask, Limits.ANY_VICTIM, account -> Resources.NONE);
  }

  /** By the rank as it last stood. */
  public static RankSurvey of(Ask ask) {
    RankSurvey survey = new RankSurvey(ask);
    ask.ranking().units().forEach(survey::judge);
    return survey;
  }

  private void judge(Unit unit) {
    Unit asker = ask.unit();
    boolean own = unit.account().equals(asker.account());
    if (own && unit.rank() <= asker.rank()) {
      ownDemand = ownDemand.plus(unit.request());
    }
    int running = 0;
    for (Pod pod : unit.pods()) {
      running += pod.isStaying() && !pod.isVictim() ? 1 : 0;
    }
    if (running > 0
        && !unit.equals(asker)
        && (rules.isOfOnePartitionWith(unit)
            || ask.state().partitionRule().isGuestOf(unit, asker))) {
      Protection protection = protectionOf(unit, own);
      groupOf(protection).add(unit.account(), running);
      othersBorrow = othersBorrow || (!own && !unit.isEntitled() && takesWhatItAsksFor(unit));
    }
  }

  private Group groupOf(@Nullable Protection protection) {
    if (!Objects.equals(protection, latest)) {
      latest = protection;
      latestGroup =
          protection == null
              ? exposed
              : protectedBy.computeIfAbsent(protection, unused -> new Group());
    }
    return latestGroup;
  }

  private boolean takesWhatItAsksFor(Unit unit) {
    return asked.overlaps(unit.request());
  }

  private @Nullable Protection protectionOf(Unit unit, boolean own) {
    Protection protection = ownProtectionOf(unit, own);
    if (protection != null || !unit.isDriver()) {
      return protection;
    }
    return unit.workers().stream()
        .map(worker -> ownProtectionOf(worker, worker.account().equals(ask.unit().account())))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private @Nullable Protection ownProtectionOf(Unit unit, boolean own) {
    Protection protection = rules.protectionOf(unit);
    if (Protection.RANKS_AHEAD.equals(protection)) {
      return whyAhead(unit, own);
    }
    if (protection != null) {
      return protection;
    }
    if (!rules.isFair(unit, Unit.requestsOf(unit.podsWhere(Pod::isBound)))) {
      return Protection.FAIR_SHARE;
    }
    Budgets budgets = ask.state().budgets();
    return unit.anyPod(pod -> pod.isBound() && (!budgets.allows(pod) || pod.isEvictionRefused()))
        ? Protection.BUDGET
        : null;
  }

  private Protection whyAhead(Unit unit, boolean own) {
    if (!own) {
      return unit.isEntitled() ? Protection.ENTITLED : Protection.RANKS_AHEAD;
    }
    if (unit.priority() >= ask.unit().priority()) {
      return Protection.PRIORITY;
    }
    return unit.isEntitled() ? Protection.OWN_ENTITLED : Protection.RANKS_AHEAD;
  }

  public Map<Protection, Group> protectedBy() {
    return protectedBy;
  }

  /** The pods that could each be a first victim. */
  public Group exposed() {
    return exposed;
  }

  /** Whether another queue uses, beyond its guarantee, a resource that the asker requests. */
  public boolean othersBorrow() {
    return othersBorrow;
  }

  /** What the asker's queue asks for, down to the asker. Such a guarantee would entitle it. */
  public Resources ownDemand() {
    return ownDemand;
  }
}
