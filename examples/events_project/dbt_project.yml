name: app
profile: app

flags:
  send_anonymous_usage_stats: false
