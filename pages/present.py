from scorecard.dashboard.present import stage

stage.page()
