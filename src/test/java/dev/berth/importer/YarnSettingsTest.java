package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class YarnSettingsTest extends YarnFiles {
  private static final String TREE =
      "root.queues=p,default; root.default.capacity=75; root.p.capacity=25; root.p.queues=a;"
          + "root.p.a.capacity=100;";

  @Test
  void namesAreLegalDistinctAndStayText() {
    Imported result =
        imported(
            "root.queues=Data_Lab,data-lab,1e3,no,Default,x; root.x.capacity=100; root.x.queues=no,"
                + "q".repeat(70)
                + "; root.x.no.capacity=100");

    assertThat(result.queueNames())
        .containsExactly(
            "data-lab",
            "data-lab-2",
            "1e3",
            "no",
            "root-default",
            "x",
            "x-no",
            "q".repeat(63),
            "default");
    assertThat(result.queue("x-no", "/parent")).isEqualTo("'x'");
  }

  @Test
  void limitsFollowYarnsDefaultsAndItsArithmetic() {
    Imported result =
        imported(
            TREE
                + "maximum-applications=1000; root.p.a.minimum-user-limit-percent=20;"
                + "root.p.a.user-limit-factor=1.5; root.p.max-parallel-apps=7;"
                + "root.p.maximum-allocation-vcores=2; root.p.user-settings.u.1.weight=3;"
                + "root.default.user-limit-factor=-1",
            namespaces("users: {u.1: n1}"),
            site("scheduler.maximum-allocation-mb=4096"));

    assertThat(result.queue("p", "/limits")).isEqualTo("{'runningWorkloads':7}");
    assertThat(result.queue("a", "/limits"))
        .isEqualTo(
            "{'workloads':250,'driversShare':'10%','largestPod':{'cpu':'2','memory':'4Gi'}}");
    assertThat(result.queue("a", "/users"))
        .isEqualTo("{'minimumShare':'20%','limitFactor':1.5,'workloads':75,'weights':{'n1':3}}");
    assertThat(result.queue("default", "/users")).isEqualTo("{'minimumShare':'100%'}");
  }

  @Test
  void aLifetimeIsInheritedUnlessZeroLiftsIt() {
    String limited = TREE + "root.maximum-application-lifetime=129600;";
    Imported result = imported(limited + "root.p.maximum-application-lifetime=-1");
    Imported lifted = imported(limited + "root.p.a.maximum-application-lifetime=0");

    assertThat(result.queue("a", "/limits/maxRuntime")).isEqualTo("'1d12h'");
    assertThat(lifted.queue("a", "/limits")).doesNotContain("maxRuntime");
    assertThat(lifted.queue("default", "/limits/maxRuntime")).isEqualTo("'1d12h'");
  }

  @Test
  void sharesThatMustBeWholeAreRoundedAndReported() {
    Imported result =
        imported(TREE + "maximum-am-resource-percent=0.125; minimum-user-limit-percent=0.5");

    assertThat(result.queue("a", "")).contains("'driversShare':'12%'", "'minimumShare':'0%'");
    assertThat(result.report()).contains("root.p.a is rounded from 12.5% to 12%");
  }

  @Test
  void orderStateAndPreemptionCarryOver() {
    Imported result =
        imported(
            TREE
                + "root.ordering-policy=priority-utilization; root.p.priority=4;"
                + " root.p.state=stopped;root.p.disable_preemption=true;"
                + " root.p.a.ordering-policy=fair;"
                + "root.p.a.default-application-priority=30;root.default.acl_application_max_priority=[user=u1"
                + " max_priority=3]",
            site("cluster.max-application-priority=9"));

    assertThat(result.queue("p", "")).contains("'priority':4", "'Stopped'", "'evictable':false");
    assertThat(result.queue("a", "")).contains("'Fair'", "'defaultPriority':9", "'maxPriority':9");
    assertThat(result.queue("default", "/maxPriority")).isEmpty();
  }

  @Test
  void nothingIsEvictedUnlessYarnIsKnownToHavePreempted() {
    String tree = TREE + "root.p.state=RUNNING";

    assertThat(imported(tree).policy("/eviction")).isEqualTo("{'mode':'Observe'}");
    assertThat(imported(tree, site("acl.enable=true")).policy("/eviction"))
        .isEqualTo("{'mode':'Disabled'}");
    assertThat(
            imported(tree, site("resourcemanager.scheduler.monitor.enable=true"))
                .policy("/eviction"))
        .isEqualTo("{'mode':'Enforce','notice':'15s'}");
  }

  @Test
  void aReservableLeafKeepsItsCapsRoundedDown() {
    Imported result =
        imported(
            TREE
                + "root.p.a.reservable=true; root.p.a.instantaneous-max-capacity=50.9;"
                + "root.p.a.average-capacity=20; root.p.a.reservation-move-on-expiry=false");

    assertThat(result.queue("a", "/reservations"))
        .isEqualTo("{'maxShare':'50%','maxDailyAverage':'20%'}");
    assertThat(result.queue("default", "/reservations")).isEmpty();
    assertThat(result.report()).contains("from 50.9% to 50%", "reservation-move-on-expiry");
  }

  @Test
  void eachSettingThatIsLeftOutStandsUnderItsReason() {
    String report =
        imported(
                TREE
                    + "root.gone.capacity=5; p.capacity=5;"
                    + " root.p.user-limit-factor=2;root.p.reservable=true;"
                    + " root.accessible-node-labels.ssd.maximum-capacity=50; novelty=1",
                site("keystore.password=hunter2"))
            .report()
            .replace("\n  yarn.scheduler.capacity.", " ");

    assertThat(report)
        .contains(
            "no parent lists this queue. root.gone.capacity",
            "does not begin with root. p.capacity",
            "on a parent queue in YARN. root.p.user-limit-factor",
            "a leaf that is reservable. root.p.reservable",
            "has access to it. root.accessible-node-labels.ssd.maximum-capacity",
            "no such setting. novelty",
            "yarn.keystore.password")
        .doesNotContain("hunter2", "root.p.a.capacity");
  }
}
