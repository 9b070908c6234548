/** Bounds how long borrowers' PodDisruptionBudgets keep an entitled unit waiting. */
@NullMarked
package dev.berth.core.budgets;

import org.jspecify.annotations.NullMarked;
