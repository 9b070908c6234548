package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class YarnAccessTest extends YarnFiles {
  private static final String TWO =
      "root.queues=default,a; root.default.capacity=50; root.a.capacity=50;";
  private static final String CLOSED = TWO + "root.acl_submit_applications= ;";

  @Test
  void usersComeBeforeTheSpaceAndGroupsAfterIt() {
    String people = namespaces("{users: {ops: by-user}, groups: {ops: by-group}}");

    assertThat(
            imported(CLOSED + "root.a.acl_submit_applications=ops ", people)
                .queue("a", "/submitters"))
        .isEqualTo("{'namespaces':['by-user']}");
    assertThat(
            imported(CLOSED + "root.a.acl_submit_applications= ops", people)
                .queue("a", "/submitters"))
        .isEqualTo("{'namespaces':['by-group']}");
  }

  @Test
  void aSpaceThatOnlyLooksPlainIsRefused() {
    assertThat(refusal(scheduler(CLOSED + "root.a.acl_submit_applications=u1\u00a0staff")))
        .contains("root.a.acl_submit_applications", "no-break");
  }

  @Test
  void aNameIsNeverTakenForANamespace() {
    Imported result = imported(CLOSED + "root.a.acl_submit_applications=etl staff");

    assertThat(result.queue("a", "/submitters")).isEmpty();
    assertThat(result.report()).contains("applications: user etl", "applications: group staff");
  }

  @Test
  void aSharedNamespaceNeedsAllItsUsersAdmittedHereOrAbove() {
    String people = namespaces("users: {u1: shared, u2: shared}");
    String one = "root.a.acl_submit_applications=u1";

    Imported half = imported(CLOSED + one, people);
    Imported whole = imported(TWO + "root.acl_submit_applications=u2;" + one, people);

    assertThat(half.queue("a", "/submitters")).isEmpty();
    assertThat(half.report()).contains("Not all users", "namespace shared");
    assertThat(whole.queue("a", "/submitters")).isEqualTo("{'namespaces':['shared']}");
    assertThat(whole.queue("root-default", "/submitters")).isEmpty();
  }

  @Test
  void anOpenRootOpensEveryQueue() {
    Imported result = imported(TWO + "root.a.acl_submit_applications=u1");

    assertThat(result.queue("a", "/submitters")).isEqualTo("{'namespaceSelector':{}}");
    assertThat(result.report()).contains("an ancestor admits everyone");
  }

  @Test
  void aClosedDefaultQueueDoesNotBecomeTheOneThatAllReach() {
    Imported result = imported(CLOSED + "root.default.acl_submit_applications=u1");

    assertThat(result.queue("default", "")).isEqualTo("{'state':'Stopped'}");
    assertThat(result.queue("root-default", "/guarantee/cpu")).isEqualTo("'50%'");
  }

  @Test
  void theFirstMappingWinsAndNoneGetsPastAnAcl() {
    Imported result =
        imported(
            CLOSED
                + "root.default.acl_submit_applications=*; root.a.acl_submit_applications=u1,u3,a;"
                + "queue-mappings-override.enable=true;"
                + "queue-mappings=u:u1:root.a, u:u2:a, u:u3:a, g:staff:default, u:%user:%user",
            namespaces(
                "{users: {u1: n1, u2: n2, u3: n3, u4: n3, a: n5}, groups: {staff: [n1, n2, n3, n4]}}"));

    assertThat(result.policy("/mappings"))
        .isEqualTo(
            "{'override':true,'rules':[{'namespace':'n1','queue':'a'},"
                + "{'namespace':'n2','queue':'refused'},{'namespace':'n3','queue':'refused'},"
                + "{'namespace':'n4','queue':'default'},{'namespace':'n5','queue':'a'},"
                + "{'queue':'refused','namespaceSelector':{}}]}");
    assertThat(result.queue("refused", "/state")).isEqualTo("'Stopped'");
    assertThat(result.report()).contains("whose ACL does not admit it", "to different queues");
  }

  @Test
  void rulesThatCannotBeReadMapEveryoneToAStoppedQueue() {
    Imported result = imported(TWO + "mapping-rule-format=json; mapping-rule-json={}");

    assertThat(result.policy("/mappings/rules"))
        .isEqualTo("[{'queue':'refused','namespaceSelector':{}}]");
    assertThat(result.report()).contains("capacity.mapping-rule-json");
  }

  @Test
  void aMistakeInTheNamespacesIsNamedWithItsLine() {
    String file = scheduler(TWO + "root.a.state=RUNNING");

    assertThat(refusal(file, namespaces("users:\n  u1: Lab_A\n")))
        .contains("namespaces.yaml:2: \"Lab_A\" is not a namespace's name");
    assertThat(refusal(file, namespaces("user: {}")))
        .contains("expected users or groups, not user");
  }
}
