//! The setting `rules`, and how its rules combine with `allow`, `reason` and `score`.

use crate::items;
use crate::language::Record;
use crate::program::Program;
use crate::rule::Rule;

pub struct NamedRule<'a> {
    name: &'a str,
    when: Option<Rule<'a>>,
    allow: Option<Rule<'a>>,
    reason: Option<&'a str>,
    reason_expression: Option<Rule<'a>>,
    pub score: Option<Rule<'a>>,
    weight: f64,
}

impl<'a> NamedRule<'a> {
    pub fn read(text: &'a str) -> Result<Vec<Self>, String> {
        let read = |item: items::Item<'a>| {
            let weight = item.text("weight")?.unwrap_or("1").parse().ok().filter(|it| (0.0..=1e6).contains(it));
            let rule = Self {
                name: item.name,
                when: item.rule("when")?,
                allow: item.rule("allow")?,
                reason: item.text("reason")?,
                reason_expression: item.rule("reasonExpression")?,
                score: item.rule("score")?,
                weight: weight.ok_or_else(|| format!("{}: weight must be a number from 0 to 1000000", item.place))?,
            };
            for (field, needed) in [("weight", "score"), ("reason", "allow"), ("reasonExpression", "allow")] {
                if item.text(field)?.is_some() && item.text(needed)?.is_none() {
                    return Err(format!("{}: {field} has no effect without {needed}", item.place));
                }
            }
            match (rule.allow.or(rule.score), rule.reason.and(rule.reason_expression)) {
                (None, _) => Err(format!("{} has neither allow nor score", item.place)),
                (_, Some(_)) => Err(format!("{}: give reason or reasonExpression, not both", item.place)),
                _ => Ok(rule),
            }
        };
        let known = ["when", "allow", "reason", "reasonExpression", "score", "weight"];
        items::read("rule", text, &known)?.into_iter().map(read).collect()
    }

    /// Each with the setting whose type it has.
    pub fn expressions(&self) -> impl Iterator<Item = (&'static str, Rule<'a>)> {
        let all =
            [("allow", self.when), ("allow", self.allow), ("reason", self.reason_expression), ("score", self.score)];
        all.into_iter().filter_map(|(like, rule)| Some((like, rule?)))
    }

    fn refusal(&self, variables: Record<'a>) -> Result<String, String> {
        let reason = self.reason_expression.map(|reason| reason.text(variables)).transpose()?;
        Ok(match reason.as_deref().or(self.reason) {
            Some(reason) => format!("Rule {}: {reason}", self.name),
            None => format!("Rule {} does not allow it", self.name),
        })
    }
}

pub enum Judgement {
    /// With the mean score, if any expression gives one.
    Allowed(Option<f64>),
    /// With the reason, if the policy has one.
    Refused(Option<String>),
}

impl<'a> Program<'a> {
    /// `allow` and each rule that applies must allow. A score is asked for only then.
    pub fn judge(&self, variables: Record<'a>) -> Result<Judgement, String> {
        let holds = |rule: Option<Rule<'a>>| rule.map_or(Ok(true), |rule| rule.bool(variables));
        if !holds(self.get("allow"))? {
            return self.get("reason").map(|reason| reason.text(variables)).transpose().map(Judgement::Refused);
        }
        let mut scoring = Vec::new();
        for rule in &self.rules {
            match holds(rule.when)? {
                true if !holds(rule.allow)? => return Ok(Judgement::Refused(Some(rule.refusal(variables)?))),
                true => scoring.extend(rule.score.map(|score| (score, rule.weight))),
                false => {}
            }
        }
        let whole = self.get("score").map(|score| score.score(variables)).transpose()?;
        let (mut sum, mut weights) = whole.map_or((0.0, 0.0), |score| (score.round(), 1.0));
        for (score, weight) in self.get("fine-score").map(|score| (score, 1.0)).into_iter().chain(scoring) {
            (sum, weights) = (sum + score.score(variables)? * weight, weights + weight);
        }
        Ok(Judgement::Allowed((weights > 0.0).then(|| (sum / weights).min(10.0))))
    }
}
