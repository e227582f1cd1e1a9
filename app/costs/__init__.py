"""What runs cost: the prices of models, totals that say what they lack, and the budgets of projects."""
