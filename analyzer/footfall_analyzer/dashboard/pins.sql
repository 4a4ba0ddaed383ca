SELECT question, view FROM pins FINAL WHERE pinned ORDER BY time, question, view
